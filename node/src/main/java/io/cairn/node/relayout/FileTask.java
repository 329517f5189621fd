package io.cairn.node.relayout;

import io.cairn.client.cluster.Cluster;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.BeginRelayout;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.MetadataReply;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Takes the steps that the shard asks for, until one file follows its policy or cannot for now. */
final class FileTask {
    private static final Duration LONGEST_REST = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final ShardLink shard;
    private final BeginRelayout.Builder step;
    private final BooleanSupplier leads;

    /** It is given up when {@code leads} turns false. */
    FileTask(Cluster cluster, ShardLink shard, long inode, BooleanSupplier leads) {
        this.cluster = cluster;
        this.shard = shard;
        this.step = BeginRelayout.newBuilder().setInode(inode);
        this.leads = leads;
    }

    void run() throws IOException {
        boolean more = true;
        while (more) {
            requireLead();
            MetadataReply next = shard.begin(step);
            if (next.hasMovingTo()) {
                more = copy(next);
            } else if (next.hasLayout()) {
                try (Reshaping reshaping = new Reshaping(shard, step.getInode(), this::rest)) {
                    step.setTooBusy(!reshaping.run());
                }
            } else {
                more = next.getGoesOn();
            }
        }
    }

    /** False if it has to wait, so that the file stays queued. A missing object is lost only if a file still shows it. */
    private boolean copy(MetadataReply move) throws IOException {
        try {
            step.setCopied(new GenerationCopy(cluster, move, this::rest).run());
        } catch (GenerationCopy.NodeDown _) {
            return false;
        } catch (CairnException e) {
            if (e.code() != ErrorCode.EIO || shard.begin(step).getContent().equals(move.getContent())) {
                throw e;
            }
        }
        return true;
    }

    /** It rests as long as it works, so it slows down as the disks get busy. */
    private void rest(Duration worked) throws IOException {
        requireLead();
        Relayout.rest(worked.compareTo(LONGEST_REST) < 0 ? worked : LONGEST_REST);
    }

    private void requireLead() throws CairnException {
        if (!leads.getAsBoolean()) {
            throw new CairnException(ErrorCode.UNAVAILABLE, "another node leads the shard now");
        }
    }
}
