package dev.dunlin.protocol;

/** Users' names. */
public final class Users {
    private Users() {}

    /** The system's name for whoever runs this process, as far as it can serve as a user's name. */
    public static String ofThisProcess() {
        String name =
                System.getProperty("user.name", "").replaceAll("[^\\w.@-]", "_").replaceFirst("^[.@-]+", "");
        return name.isEmpty() ? "owner" : name.substring(0, Math.min(name.length(), 64));
    }
}
