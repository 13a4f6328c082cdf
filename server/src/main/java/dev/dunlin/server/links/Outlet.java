package dev.dunlin.server.links;

import java.util.function.Consumer;

/** The server's end of an agent's link, whatever carries it. Neither method blocks. */
public interface Outlet {
    void tell(byte[] frame);

    void disconnect();

    static Outlet of(Consumer<byte[]> tell, Runnable disconnect) {
        return new Outlet() {
            @Override
            public void tell(byte[] frame) {
                tell.accept(frame);
            }

            @Override
            public void disconnect() {
                disconnect.run();
            }
        };
    }
}
