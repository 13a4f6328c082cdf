package dev.dunlin.server.links;

/** Takes what arrives on one link. */
public interface Inlet {
    void received(byte[] frame);

    /** May be called more than once. */
    void closed();
}
