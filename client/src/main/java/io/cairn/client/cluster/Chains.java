package io.cairn.client.cluster;

import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Group;
import io.cairn.protocol.wire.Member;
import io.cairn.protocol.wire.ObjectName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What reads and writes both need to address an object. */
public final class Chains {
    private Chains() {}

    /** The disks that serve a group, head first. The list is the caller's. */
    public static List<Long> serving(@Nullable Group group) {
        List<Long> disks = new ArrayList<>(3);
        if (group != null) {
            for (Member member : group.getMembersList()) {
                if (member.getState() == Member.State.SERVING) {
                    disks.add(member.getDisk());
                }
            }
        }
        return disks;
    }

    static <T> CompletableFuture<T> noReplica() {
        return Futures.failed(ErrorCode.UNAVAILABLE, "none of its replicas is up");
    }

    public static ObjectName nameOf(ObjectId object) {
        return ObjectName.newBuilder()
                .setContent(object.content())
                .setIndex(object.index())
                .setGeneration(object.generation())
                .build();
    }
}
