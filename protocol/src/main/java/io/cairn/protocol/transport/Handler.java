package io.cairn.protocol.transport;

import io.cairn.protocol.CairnException;

/** A service's side of its connections. It runs on the event loop that it was registered with. */
@FunctionalInterface
public interface Handler {
    /** Answers a call, now or later. What it throws becomes the answer. */
    void handle(Call call) throws CairnException;
}
