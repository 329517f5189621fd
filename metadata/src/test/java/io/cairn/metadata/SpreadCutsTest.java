package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.stored.Answer;
import io.cairn.metadata.stored.Question;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A snapshot's cut, when one shard hears of it later than the others. */
class SpreadCutsTest {
    private static final Duration MOMENT = Duration.ofMillis(50);

    private final ClusterScenario scenario = ClusterScenario.spread("""
            mkdir /t mode: 0777
            mkdir /t/a mode: 0777
            place /t/a 2
            """);
    private final TestCluster cluster = scenario.cluster;

    @Test
    void aFileThatIsBeingWrittenDoesNotSlipIn() {
        beginWriting();
        LateCut cut = new LateCut();
        scenario.run("start link /c/f /t/a/f");
        cut.goOn();

        scenario.run("""
                then => ok
                read /c/f => size=7 shared=
                ls /a/copy/a => names=
                """);
        assertThat(cut.answer).isCompletedWithValueMatching(Answer::hasReply);
    }

    @Test
    void aNewLeaderThatLetAFileInMakesTheCutStartAgain() {
        beginWriting();
        LateCut cut = new LateCut();
        scenario.run("@2 crash").run("link /c/f /t/a/f");
        cut.goOn();
        cluster.pass(MOMENT);
        assertThat(cut.answer).isNotDone();

        scenario.run("alice> commit_writes { inode: $/c/f size: 9 keep: CLAIM_NONE }");
        assertThat(cluster.await(cut.answer).hasReply()).isTrue();
        scenario.run("read /a/copy/a/f => size=9");
        Recount.rest(cluster);
    }

    @Test
    void aTreeThatWasClearedOutsideDoesNotChangeTheCopy() {
        scenario.run("mkdir /b/d").run("mkdir /b/d/e").run("place /b/d/e 3");
        LateCut cut = new LateCut();
        scenario.run("create /b/d/e/early").run("start mv /b/d /t/a/d");
        cluster.holdQuestion(2, 3, Question::hasClone);
        cut.goOn();
        assertThat(cluster.await(cut.answer).hasReply()).isTrue();

        scenario.run("""
                @3 create_file { location { base: $/b/d/e path: 'late' } }
                then => ok
                stat /a/copy/a/d/e/late => ENOENT
                """);
        Recount.rest(cluster);
    }

    private void beginWriting() {
        scenario.run("""
                alice> create /c/f
                alice> acquire $/c/f WRITE
                alice> commit_writes { inode: $/c/f size: 7 written [0,1) }
                """);
    }

    /** A snapshot of {@code /t} that all shards watch but the second. */
    private final class LateCut {
        private final Hold watch = cluster.holdQuestion(1, 2, Question::hasWatch);
        private final CompletableFuture<Answer> answer = scenario.client("root")
                .send(1, Commands.parse("snapshot /t /a/copy").build());

        LateCut() {
            watch.awaitSent();
            cluster.pass(MOMENT);
        }

        void goOn() {
            cluster.pass(MOMENT);
            watch.deliverRequest();
            watch.deliverReply();
        }
    }
}
