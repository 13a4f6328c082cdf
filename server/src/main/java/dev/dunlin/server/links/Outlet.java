package dev.dunlin.server.links;

/** The server's end of an agent's link, whatever carries it. Neither method blocks. */
public interface Outlet {
    void tell(byte[] frame);

    void disconnect();
}
