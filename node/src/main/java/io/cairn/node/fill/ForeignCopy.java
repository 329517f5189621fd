package io.cairn.node.fill;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Generations;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MutationDone;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.Errands;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Takes the steps of a writer's copy of an object that is frozen in another pool, which no replica can take by itself. */
public final class ForeignCopy implements Errands.Copier {
    private static final int STEP_BYTES = 8 << 20;
    private static final int MAX_STEPS_AT_ONCE = 32;

    private final Supplier<Cluster> cluster;
    private final Semaphore room = new Semaphore(MAX_STEPS_AT_ONCE);

    public ForeignCopy(Supplier<Cluster> cluster) {
        this.cluster = cluster;
    }

    @Override
    public CompletableFuture<MutationDone> step(int pool, CopyObject copy) throws CairnException {
        ObjectName name = copy.getObject();
        Content source = copy.getSource().toBuilder().setId(name.getContent()).build();
        Layouts.check(source.getLayout());
        if (Generations.sharedAt(source, name.getIndex()) == null
                || Integer.compareUnsigned(copy.getLength(), source.getLayout().getObjectSize()) > 0) {
            throw new CairnException(ErrorCode.EINVAL, "the source of a copy must have its object, and all its length");
        }
        if (!room.tryAcquire()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "the node is busy copying");
        }
        ObjectId object = new ObjectId(pool, name.getContent(), name.getIndex(), name.getGeneration());
        Fill fill = new Fill(
                cluster.get().backend(),
                object,
                WriteObject.newBuilder().setEra(copy.getEra()).build());
        return fill.finish(0)
                .thenCompose(_ -> fill.copy(source, Math.min(copy.getLength(), fill.length() + STEP_BYTES)))
                .thenApply(_ -> MutationDone.newBuilder()
                        .setStart(fill.length())
                        .setEnd(fill.length())
                        .build())
                .whenComplete((_, _) -> room.release());
    }
}
