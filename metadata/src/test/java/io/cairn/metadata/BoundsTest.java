package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.capability.Locks;
import io.cairn.metadata.errand.Parking;
import io.cairn.metadata.stored.Answer;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.RenewLease;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundsTest {
    @Test
    void aFileHasABoundedNumberOfLocks() {
        Scenario scenario = Scenario.shared("");
        for (int i = 0; i < Locks.MAX_PER_INODE; i++) {
            scenario.run("lock $/f SHARED start: %1$d last: %1$d".formatted(2 * i));
        }

        scenario.run("""
                lock $/f SHARED start: 5000 last: 5000 => EBUSY
                lock $/f SHARED last: 5000
                """);
    }

    @Test
    void aFileHasABoundedNumberOfWriters() {
        Scenario scenario = Scenario.shared("alice> acquire $/f WRITE");
        for (int i = 1; i < Claims.MAX_PER_INODE; i++) {
            long session = scenario.shard
                    .call(TestShard.ROOT, Commands.parse("open_session {}").build())
                    .getReply()
                    .getSession();
            scenario.run("id { client: %d sequence: 1 } acquire { inode: $/f need: CLAIM_WRITE }".formatted(session));
        }

        scenario.run("""
                bob> acquire $/f WRITE   => EBUSY
                alice> acquire $/f WRITE => claim=WRITE
                """);
    }

    @Test
    void aSessionWithManyInterestsGetsNoCacheAndAtLastOpensNoMore() {
        Scenario scenario = Scenario.shared("");

        reclaim(scenario, 131_072);
        scenario.run("""
                alice> cache stat /d => cache=
                alice> cache read /f => cache= read=$/f
                alice> release $/f NONE
                """);

        reclaim(scenario, 163_840);
        scenario.run("""
                alice> share read /f => EBUSY
                bob> cache read /f   => cache=$/f
                """);
    }

    @Test
    void aBoundedNumberOfRequestsAreParked() {
        Scenario scenario = Scenario.shared("alice> acquire $/f BUFFER");
        MetadataRequest stat = Commands.parse("stat /f").build();
        List<CompletableFuture<Answer>> parked = Stream.generate(() -> scenario.shard.send(TestShard.ROOT, stat))
                .limit(Parking.MAX_PARKED)
                .toList();

        scenario.run("stat /f => UNAVAILABLE").run("alice> surrender $/f");

        assertThat(parked).allMatch(answer -> answer.resultNow().hasReply());
    }

    /** Has Alice say that so many files are open. */
    private static void reclaim(Scenario scenario, int files) {
        MetadataRequest.Builder request = MetadataRequest.newBuilder().setHolder(scenario.session(TestShard.ALICE));
        RenewLease.Builder renew =
                request.getRenewLeaseBuilder().setLease((1L << 32) + 1).setAtOnce(true);
        LongStream.range(0, files).forEach(i -> renew.addOpen(1000 + i));
        scenario.run("alice> freeze");
        assertThat(scenario.shard
                        .call(TestShard.ALICE, request.build())
                        .getReply()
                        .getLease()
                        .getRenewed())
                .isTrue();
    }
}
