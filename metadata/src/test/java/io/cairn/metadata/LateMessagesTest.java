package io.cairn.metadata;

import io.cairn.metadata.stored.PeerRequest;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a shard was told may be long out of date when it hears it. */
class LateMessagesTest {
    @Test
    void aNameThatWasLockedWhileItsDirectoryWasAwayIsNotTakenForAbsent() {
        ClusterScenario scenario = ClusterScenario.spread("""
                create /a/f
                create /b/x
                """);
        Hold lock = scenario.cluster.hold(1, 2, named("x"));
        scenario.run("start mv-n /a/f /b/x");
        lock.awaitSent();
        scenario.run("@2 relocate /b 3\nwait 0.05");
        lock.deliverRequest();
        scenario.run("@3 relocate /b 2\nwait 0.05");
        lock.deliverReply();
        scenario.run("""
                then       => EEXIST
                stat /b/x  => inode=$/b/x
                """).rest();
    }

    @Test
    void aPeekOfAnInodeThatHasSinceMovedHereIsNotWrittenTo() {
        ClusterScenario scenario = ClusterScenario.spread("""
                set-policy / trash_seconds: 0
                symlink /b/l .
                mkdir /b/d
                """);
        long link = scenario.inodeAt("/b/l");
        Hold peek = scenario.cluster.hold(1, 2, named("l"));
        scenario.run("@1! start unlink /b/l/l");
        peek.deliverRequest();
        scenario.run("""
                @2 mv /b/l /b/d/kept
                @2 relocate /b/d 1
                wait 0.05
                """);
        peek.deliverReply();
        scenario.run("""
                then             => ENOENT
                lstat /b/d/kept  => inode=%d
                """.formatted(link)).rest();
    }

    @ParameterizedTest
    @ValueSource(strings = {"mv /b/new /b/x", "create /b/x\nrelocate /b 3"})
    void aLateFinishLeavesWhatHasSinceBeenStoredUnderTheOldName(String later) {
        ClusterScenario scenario = ClusterScenario.spread("""
                create /c/old
                create /c/new
                mv /c/old /b/x
                mv /c/new /b/new
                mkdir /a/d
                wait 0.05
                """);
        Hold finish = scenario.cluster.hold(2, 3, PeerRequest::hasFinish);
        scenario.run("mv /b/x /a/d/x");
        finish.awaitSent();
        scenario.run(later + "\nwait 0.05");
        finish.deliverRequest();
        finish.deliverReply();
        scenario.run("""
                stat /a/d/x  => inode=$/c/old
                stat /b/x    => type=FILE
                """).rest();
    }

    private static Predicate<PeerRequest> named(String name) {
        return request -> request.getFetch().getUnitsList().stream()
                .map(unit -> unit.getRow().getKey())
                .anyMatch(key -> key.size() > Long.BYTES
                        && key.substring(Long.BYTES).toStringUtf8().equals(name));
    }
}
