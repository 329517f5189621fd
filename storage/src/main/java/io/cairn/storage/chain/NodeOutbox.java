package io.cairn.storage.chain;

import io.cairn.protocol.wire.ChainReport;
import io.cairn.protocol.wire.Heartbeat;
import io.cairn.protocol.wire.Node;
import java.util.function.LongConsumer;

/** All that leaves a {@link NodeService}. Nothing blocks, and anything may be lost. */
public interface NodeOutbox {
    void send(Node node, Heartbeat heartbeat);

    /** If the manager answers, {@code onEpoch} is given its newest epoch, on any thread. */
    void report(ChainReport report, LongConsumer onEpoch);

    void wantMap(long epoch);
}
