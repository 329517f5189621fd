package io.cairn.storage.chain;

import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.watch.Span;
import io.cairn.protocol.wire.ChainEvent;
import io.cairn.protocol.wire.Forward;
import io.cairn.protocol.wire.Node;
import io.cairn.protocol.wire.StorageRequest;
import io.netty.buffer.ByteBuf;
import java.util.List;

/** All that leaves a disk, apart from answers. Nothing blocks, and anything may be lost. */
public interface DiskOutbox {
    /** Sends a notice to another disk, and takes over the payload. */
    void send(Node node, long disk, StorageRequest notice, List<ByteBuf> payload);

    /** Passes an event to {@link NodeService#tell}, on that one's thread. */
    void tell(ChainEvent event);

    void wantMap(long epoch);

    /** Records this disk's part in a mutation that has come down the chain. */
    default Span trace(Forward forward, boolean tail, int bytes) {
        return Span.NONE;
    }

    void note(Incident incident, GroupId group);
}
