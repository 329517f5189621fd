package io.cairn.consensus.ratis;

import static io.cairn.consensus.ratis.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.consensus.Outcome;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.MetadataProto;
import org.apache.ratis.server.RaftServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Holds up each thread of a leader that uses its disk, while its heartbeats go on. */
class HungDiskTest extends ThreeMembers {
    private final CompletableFuture<Void> recovery = new CompletableFuture<>();

    @AfterEach
    void recover() {
        recovery.complete(null);
    }

    @Test
    void aLeaderThatCannotWriteItsLogGivesWay() {
        eventually(() -> hangsItsCompleter(writeToLog()));
        var _ = first.startPut(2, "reaches the followers");

        assertThatAnotherTakesOver();
        assertThat(cluster.leader().get(2)).isEqualTo("reaches the followers");
    }

    @Test
    void aLeaderThatCannotWriteItsStoreGivesWay() {
        eventually(() -> hangsItsCompleter(first.ratis().append(Entry.resignation(0))));
        var _ = first.startPut(2, "is never applied");

        assertThatAnotherTakesOver();
    }

    @Test
    void aLeaderThatIsStuckInAReadGivesWayAndDoesNotAnswerIt() {
        CompletableFuture<Member.Answer> read = first.decide(_ -> {
            recovery.join();
            return "old";
        });

        assertThatAnotherTakesOver();
        assertThat(read.join().outcome()).isEqualTo(Outcome.LEADERSHIP_LOST);
    }

    private void assertThatAnotherTakesOver() {
        eventually(() -> cluster.others(first).stream().anyMatch(Member::leads));
        Member second =
                cluster.others(first).stream().filter(Member::leads).findAny().orElseThrow();
        assertThat(second.get(1)).isEqualTo("old");
        second.put(1, "new");

        recovery.complete(null);
        eventually(() -> "new".equals(first.staleGet(1)) && !first.leads());
    }

    /** Completes on the thread that writes the log. */
    private CompletableFuture<Long> writeToLog() {
        RaftServer.Division division = ((RatisGroup) first.group).division();
        synchronized (division) {
            return division.getRaftLog()
                    .appendEntry(LogEntryProto.newBuilder()
                            .setTerm(division.getInfo().getCurrentTerm())
                            .setIndex(division.getRaftLog().getNextIndex())
                            .setMetadataEntry(MetadataProto.getDefaultInstance())
                            .build());
        }
    }

    /** False if the work was done before its thread could be caught. */
    private boolean hangsItsCompleter(CompletableFuture<?> work) {
        Thread self = Thread.currentThread();
        CompletableFuture<Boolean> caught = new CompletableFuture<>();
        var _ = work.whenComplete((_, _) -> {
            boolean elsewhere = !Thread.currentThread().equals(self);
            caught.complete(elsewhere);
            if (elsewhere) {
                recovery.join();
            }
        });
        return caught.join();
    }
}
