package greeter;

/** The program that the pipeline releases. */
public final class Greeter {
    private Greeter() {}

    public static void main(String[] args) {
        String version = Greeter.class.getPackage().getImplementationVersion();
        System.out.println("Hello from greeter " + version + ".");
        if (args.length == 2 && args[0].equals("--expect-version") && !args[1].equals(version)) {
            System.exit(1);
        }
    }
}
