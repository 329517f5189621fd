package io.cairn.metadata;

import static io.cairn.protocol.wire.ErrorCode.FORGOTTEN;
import static io.cairn.protocol.wire.Interest.INTEREST_CACHE;

import io.cairn.metadata.session.Request;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Interest;
import io.cairn.protocol.wire.Lease;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Recall;
import io.cairn.protocol.wire.Release;
import io.cairn.protocol.wire.RenewLease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A client that keeps its lease and collects its recalls, but gives up nothing until it is told to. */
final class Poller {
    private static final long BACK_OFF = Duration.ofMillis(50).toNanos();

    final List<Long> open = new ArrayList<>();
    final Set<Long> absent = new HashSet<>();
    Runnable onNewLease = () -> {};
    Consumer<Recall> onRecall = _ -> {};

    private final TestShard shard;
    private final Identity user;
    private final long session;
    private final List<Recall> recalls = new ArrayList<>();
    private long lease;
    private int leases;
    private long heard;
    private long serial;
    private boolean frozen = true;
    private boolean polling;
    private boolean fenced;
    private boolean confirmed;

    Poller(TestShard shard, Identity user, long session) {
        this.shard = shard;
        this.user = user;
        this.session = session;
    }

    void freeze() {
        frozen = true;
    }

    void resume() {
        frozen = false;
        poll();
    }

    void saw(MetadataReply reply) {
        serial = Math.max(serial, reply.getGrants().getSerial());
    }

    Release release(long inode, Interest keep) {
        return Release.newBuilder()
                .setLease(lease)
                .setInode(inode)
                .setSerial(serial)
                .setKeep(keep)
                .build();
    }

    /** How many leases it has had, and each recall since this was last asked, as {@code inode:level}. */
    List<String> takeFacts() {
        String asked = recalls.stream().map(Poller::describe).distinct().collect(Collectors.joining(","));
        recalls.clear();
        return List.of(fenced ? "fenced" : "ok", "leases=" + leases, "recalls=" + asked);
    }

    private static String describe(Recall recall) {
        String interest = recall.getInterest() == INTEREST_CACHE ? "" : ":" + recall.getInterest();
        String claim = recall.getKeepBuffer() ? "" : ":" + recall.getClaim();
        return recall.getInode() + (interest + claim).replaceAll("INTEREST_|CLAIM_", "");
    }

    private void poll() {
        if (!frozen && !polling && !fenced) {
            polling = true;
            RenewLease.Builder renew =
                    RenewLease.newBuilder().setLease(lease).setHeard(heard).addAllOpen(confirmed ? List.of() : open);
            MetadataRequest request = MetadataRequest.newBuilder()
                    .setHolder(session)
                    .setRenewLease(renew)
                    .build();
            shard.gate.admit(new Request(user, request, this::answered));
        }
    }

    private void answered(Answer answer) {
        polling = false;
        if (answer.hasFailure()) {
            fenced = answer.getFailure().getCode() == FORGOTTEN;
            shard.loop.after(BACK_OFF, this::poll);
            return;
        }
        Lease given = answer.getReply().getLease();
        if (given.getId() != lease) {
            lease = given.getId();
            leases++;
            onNewLease.run();
            heard = 0;
            serial = 0;
        }
        confirmed = given.getRenewed();
        absent.addAll(given.getAbsentList());
        for (Recall recall : given.getRecallsList()) {
            recalls.add(recall);
            heard = recall.getSerial();
            serial = Math.max(serial, heard);
            onRecall.accept(recall);
        }
        shard.loop.execute(this::poll);
    }
}
