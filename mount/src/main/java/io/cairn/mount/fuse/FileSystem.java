package io.cairn.mount.fuse;

import java.util.concurrent.CompletableFuture;

/** What a {@link Connection} serves. The kernel's counts of lookups are dropped, so nodes must never be reused. */
public interface FileSystem {
    /** Comes before any call. */
    void begin(Handshake kernel);

    /** Called on the connection's loop, where the reply must complete too. A refusal is a reply, not an exception. */
    CompletableFuture<? extends Reply> serve(Call call, Operation operation);
}
