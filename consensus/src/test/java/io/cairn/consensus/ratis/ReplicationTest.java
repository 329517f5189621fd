package io.cairn.consensus.ratis;

import static io.cairn.consensus.ratis.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cairn.consensus.Key;
import io.cairn.consensus.Outcome;
import io.cairn.consensus.Transaction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ReplicationTest {
    /** With its key and lengths, the most that a transaction may write. */
    private static final String LARGEST = "x".repeat(Transaction.MAX_BYTES - 17);

    private Cluster cluster;

    @BeforeEach
    void createCluster(@TempDir Path directory) {
        cluster = new Cluster(directory);
    }

    @AfterEach
    void stopCluster() {
        cluster.close();
    }

    @Test
    void concurrentIncrementsAllCountAndReachEveryMember() throws IOException {
        Member leader = cluster.found("a", "b", "c");
        leader.put(0, "0");

        List<CompletableFuture<Member.Answer>> answers = IntStream.range(0, 2000)
                .mapToObj(_ -> leader.decide(transaction -> {
                    String next = String.valueOf(Long.parseLong(transaction.get(Member.TEXTS, Key.of(0))) + 1);
                    transaction.put(Member.TEXTS, Key.of(0), next);
                    return next;
                }))
                .toList();

        assertThat(answers).allMatch(answer -> answer.join().outcome() == Outcome.COMMITTED);
        assertThat(leader.get(0)).isEqualTo("2000");
        for (Member follower : cluster.others(leader)) {
            eventually(() -> "2000".equals(follower.staleGet(0)));
            assertThat(follower.group.leader()).contains(leader.name);
        }
    }

    @Test
    void commitsGoOnWhicheverFollowerFallsSilent() throws IOException {
        Member leader = cluster.found("a", "b", "c");
        for (Member follower : cluster.others(leader)) {
            leader.put(1, "before " + follower.name);
            eventually(() -> ("before " + follower.name).equals(follower.staleGet(1)));
            cluster.isolate(follower);
            leader.put(1, "without " + follower.name);
            cluster.heal();
            eventually(() -> ("without " + follower.name).equals(follower.staleGet(1)));
        }
        assertThat(leader.leads()).isTrue();
    }

    @Test
    void commitsSurviveARestartOfAllMembers() throws IOException {
        Member leader = cluster.found("a", "b", "c");
        leader.put(1, "kept");
        cluster.close();

        cluster.start("b");
        cluster.start("c");

        assertThat(cluster.leader().get(1)).isEqualTo("kept");
    }

    @Test
    void aMemberThatTheLogNoLongerReachesIsSentACheckpointAndRestartsFromIt() throws IOException {
        Member leader = cluster.found("a", "b", "c");
        Member laggard = cluster.others(leader).getFirst();
        leader.put(1, "old");
        eventually(() -> "old".equals(laggard.staleGet(1)));
        cluster.stop(laggard);
        leader.put(1, "only in checkpoints");
        long firstSegment = oldestSegment(leader);
        while (oldestSegment(leader) <= firstSegment + 2) {
            leader.put(2, LARGEST);
        }
        leader.put(3, "in the log");

        Member returned = cluster.start(laggard.name);
        eventually(() -> "in the log".equals(returned.staleGet(3)));
        assertThat(returned.staleGet(1)).isEqualTo("only in checkpoints");

        cluster.stop(returned);
        Member restarted = cluster.start(laggard.name);
        assertThat(restarted.staleGet(1)).isEqualTo("only in checkpoints");
        leader.put(4, "after the restart");
        eventually(() -> "after the restart".equals(restarted.staleGet(4)));
    }

    @Test
    void aGroupGrowsFromOneMemberToThreeAndShedsItsFounder() throws IOException {
        Member founder = cluster.found("a");
        founder.put(1, "early");
        Member second = cluster.start("b");
        assertThat(second.group.members()).isEmpty();
        founder.group.addMember("b").join();

        while (oldestSegment(founder) == 0) {
            founder.put(2, LARGEST);
        }
        Member third = cluster.start("c");
        founder.group.addMember("c").join();
        assertThat(founder.group.members()).containsExactlyInAnyOrder("a", "b", "c");
        assertThatThrownBy(founder.group.removeMember("a")::join).hasMessageContaining("Transfer its leadership");

        founder.put(3, "late");
        eventually(() -> "late".equals(third.staleGet(3)));
        founder.group.transferLeadership("c").join();
        assertThat(cluster.leader()).isSameAs(third);
        cluster.stop(founder);
        third.group.removeMember("a").join();

        assertThat(third.group.members()).containsExactlyInAnyOrder("b", "c");
        assertThat(third.get(1)).isEqualTo("early");
    }

    @Test
    void changesAreRefusedByAFollowerAndForAStranger() throws IOException {
        Member leader = cluster.found("a", "b");
        Member follower = cluster.others(leader).getFirst();

        assertThatThrownBy(follower.group.addMember("c")::join).hasMessageContaining("does not lead");
        assertThatThrownBy(leader.group.transferLeadership("c")::join).hasMessageContaining("not a member");
        leader.put(1, "still leads");
    }

    /** The first index in the member's log. */
    private static long oldestSegment(Member member) throws IOException {
        Path group;
        try (Stream<Path> groups = Files.list(member.directory.resolve("raft"))) {
            group = groups.findAny().orElseThrow();
        }
        try (Stream<Path> files = Files.list(group.resolve("current"))) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.startsWith("log_"))
                    .mapToLong(name -> Long.parseLong(name.replaceAll("log_(inprogress_)?(\\d+).*", "$2")))
                    .min()
                    .orElse(0);
        }
    }
}
