package io.cairn.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.metadata.state.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConflictsTest {
    private static final List<String> HOLDS =
            List.of("share read /f", "cache read /f", "acquire $/f APPEND", "acquire $/f WRITE", "acquire $/f BUFFER");

    /** Each cell is what the holder is recalled to. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # request                  | READ   | CACHE  | APPEND | WRITE  | BUFFER
            stat /f                    | -      | -      | -      | -      | WRITE
            ls /                       | -      | -      | -      | -      | WRITE
            lookup 1 f                 | -      | -      | -      | -      | WRITE
            share read /f              | -      | -      | -      | -      | WRITE
            set /f mode: 0777          | -      | READ   | -      | -      | WRITE
            link /f /g                 | -      | READ   | -      | -      | WRITE
            mv /f /g                   | -      | READ   | -      | -      | WRITE
            unlink /f                  | -      | READ   | -      | -      | WRITE
            acquire $/f WRITE          | -      | READ   | NONE   | -      | WRITE
            acquire $/f APPEND         | -      | READ   | -      | NONE   | NONE
            acquire $/f BUFFER         | OPEN   | OPEN   | NONE   | NONE   | NONE
            truncate /f 0              | OPEN   | OPEN   | NONE   | NONE   | NONE
            accept_loss { inode: $/f } | OPEN   | OPEN   | NONE   | NONE   | NONE
            cache insist /f            | -      | -      | NONE   | NONE   | NONE
            lock $/f EXCLUSIVE         | -      | -      | -      | -      | -
            """)
    void aRequestRecallsExactlyWhatIsInItsWay(
            String request, String read, String cache, String append, String write, String buffer) {
        List<String> levels = List.of(read, cache, append, write, buffer);
        for (int i = 0; i < HOLDS.size(); i++) {
            Scenario scenario = Scenario.shared("lease").run("alice> " + HOLDS.get(i));
            scenario.inodeAt("/f");
            String level = levels.get(i);
            if (level.equals("-")) {
                scenario.run(request).run("alice> heard => recalls=");
                continue;
            }
            scenario.run(request + " => waits")
                    .run("alice> heard => recalls=$/f:" + level)
                    .run("then => waits");
            scenario.run(
                    HOLDS.get(i).startsWith("acquire")
                            ? "alice> surrender $/f keep: CLAIM_" + level
                            : "alice> release $/f " + level);
            scenario.run("then => ok");
        }
    }

    @Test
    void aHolderIsNotInItsOwnWayUnlessItLeavesItsNameOut() {
        Scenario.shared("""
                alice> acquire $/f BUFFER
                alice> stat /f
                alice> truncate /f 9
                alice> heard                                          => recalls=
                alice> plain stat /f                                  => waits
                alice> heard                                          => recalls=$/f:WRITE
                alice> commit_writes { inode: $/f size: 20 time: 77000000000 keep: CLAIM_WRITE } => claim=WRITE
                then                                                  => size=20 mtime=77
                alice> commit_writes { inode: $/f time: 77000000000 } => mtime=1
                """);
    }

    @Test
    void aBufferedDirectoryLetsThroughOnlyNamesThatAreFound() {
        Scenario.shared("""
                alice> create /d/old want_directory: true => buffers=67108864/0x0
                bob> stat /d/old
                bob> stat /d/new                          => waits
                bob> ls /d                                => waits
                bob> create /d/new                        => waits
                alice> heard                              => recalls=$/d:NONE
                alice> create /d/new
                alice> surrender $/d
                then                                      => ok
                then                                      => names=new,old
                then                                      => EEXIST
                """);
    }

    @Test
    void aBufferedDirectoryIsNotTakenForEmpty() {
        Scenario scenario = Scenario.shared("""
                alice> mkdir /d/a want_buffer: true
                rmdir /d/a => waits
                alice> create /d/a/f
                alice> surrender $/d/a
                then       => ENOTEMPTY
                alice> mkdir /d/b want_buffer: true
                alice> rmdir /d/b
                """);

        assertThat(List.of(Tables.HELD, Tables.CLAIMED_DIRECTORIES)).allMatch(table -> scenario.shard.rows(table) == 0);
    }

    @Test
    void aListingGrantsAndRecallsEverythingAtOnce() {
        Scenario.shared("""
                alice> create /d/a want_buffer: true => claim=BUFFER granted=[0,1)
                alice> create /d/b want_buffer: true
                bob> cache ls /d                     => waits
                alice> heard                         => recalls=$/d/a:WRITE,$/d/b:WRITE
                alice> surrender $/d/b
                alice> surrender $/d/a keep: CLAIM_WRITE
                then                                 => names=a,b cache=
                wait 1
                bob> cache ls /d                     => cache=$/d,$/d/b
                """);
    }

    @Test
    void twoWhoCreateInOneDirectorySettleIntoPlainRequests() {
        Scenario.shared("""
                alice> cache lookup $/d z               => cache=$/d
                bob> create /d/b want_directory: true   => waits
                alice> release $/d NONE
                then                                    => buffers=none
                alice> create /d/a want_directory: true => buffers=none
                wait 0.9
                bob> cache lookup $/d z                 => cache=
                wait 0.1
                bob> create /d/c want_directory: true   => buffers=67108864/0x0
                """);
    }

    @Test
    void aBufferIsGivenOnlyToOneWhoIsAlone() {
        Scenario.shared("""
                bob> share read /f                                    => read=$/f
                alice> acquire $/f WRITE want_buffer: true            => claim=WRITE
                bob> cache read /f                                    => cache= read=$/f
                bob> release $/f OPEN
                bob> acquire $/f WRITE want_buffer: true              => claim=WRITE
                bob> surrender $/f
                alice> commit_writes { inode: $/f want_buffer: true } => claim=BUFFER
                """);
    }

    @Test
    void aRequestThatWaitsTooLongIsToldSoAndNothingIsKept() {
        Scenario.shared("""
                alice> cache stat /f       => cache=$/f
                #50 once set /f mode: 0600 => waits
                wait 0.59
                then                       => waits
                alice> heard               => recalls=$/f:READ
                wait 0.01
                then                       => WAITING
                alice> heard               => recalls=$/f:READ
                alice> release $/f NONE
                bob> cache stat /f         => cache= mode=666
                #50 set /f mode: 0600      => mode=600 replayed=false
                """);
    }

    @Test
    void aRecallNeverOvertakesItsGrant() {
        Scenario.shared("""
                hold
                alice> acquire $/f BUFFER => waits
                bob> stat /f              => waits
                alice> heard              => recalls=
                commit                    => ok waits
                alice> heard              => recalls=$/f:WRITE
                """);
    }

    @Test
    void aReleaseDoesNotUndoALaterGrantOrCountInAnotherLease() {
        Scenario.shared("""
                alice> cache stat /f
                alice> releases { lease: 4294967297 inode: $/f serial: 0 }
                alice> releases { lease: 9 inode: $/f serial: 99 }
                set /f mode: 0600 => waits
                alice> releases { lease: 4294967297 inode: $/f serial: 1 }
                then              => ok
                """);
    }

    @Test
    void readersCannotStarveATruncate() {
        Scenario.shared("""
                lease
                alice> share read /f
                bob> share read /f
                truncate /f 5        => waits
                alice> release $/f OPEN
                alice> share read /f => waits
                bob> share read /f   => read= size=0
                bob> release $/f OPEN
                then                 => size=5
                then                 => size=5 read=$/f
                """);
    }

    @Test
    void writersTakeTurnsInTheOrderOfTheirArrival() {
        Scenario.shared("""
                lease
                acquire $/f BUFFER
                bob> acquire $/f BUFFER   => waits
                alice> acquire $/f BUFFER => waits
                surrender $/f
                then                      => claim=BUFFER
                then                      => waits
                bob> heard                => recalls=$/f:NONE
                bob> surrender $/f
                then                      => claim=BUFFER
                """);
    }

    @Test
    void aFollowerWakesOnTheNextCommitAndKeepsTheWriterFromBuffering() {
        Scenario.shared("""
                alice> acquire $/f BUFFER                                     => version=2
                bob> follow /f 2                                              => waits
                alice> surrender $/f
                alice> acquire $/f APPEND at_end: true want_buffer: true      => claim=APPEND
                then                                                          => waits
                alice> commit_writes { inode: $/f size: 7 want_buffer: true } => claim=APPEND
                then                                                          => size=7 version=3
                bob> follow /f 3                                              => waits
                wait 0.5
                then                                                          => version=3
                """);
    }

    @Test
    void aClaimOutlastsAChmod() {
        Scenario.shared("""
                alice> acquire $/f WRITE
                set /f mode: 0600
                alice> commit_writes { inode: $/f size: 7 } => size=7
                """);
    }
}
