package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.Node;
import java.util.function.LongConsumer;

/** All that leaves a {@link NodeService}. Nothing blocks, and anything may be lost. */
public interface NodeOutbox {
    void send(Node node, Heartbeat heartbeat);

    /** @param onEpoch is given the manager's newest epoch, on any thread, if the manager answers */
    void report(ChainReport report, LongConsumer onEpoch);

    void wantMap(long epoch);
}
