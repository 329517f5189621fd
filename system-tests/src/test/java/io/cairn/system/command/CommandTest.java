package io.cairn.system.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.ByteString;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.inode.InodeClient;
import io.cairn.client.inode.InodeTree;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.User;
import io.cairn.system.Jvms;
import java.io.BufferedReader;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command as real processes, in the C locale, against one cluster of three nodes. */
class CommandTest {
    private static final String MAKE_TREE = """
            mkdir -p tree/{empty,read-only,'two words'/deep}
            for i in {1..300}; do echo "$i" > "tree/two words/deep/$i"; done
            echo kept > tree/read-only/file
            echo gbk > tree/$'\\xc4\\xe3\\xba'
            echo utf8 > tree/$'\\xc3\\xa9\\n'
            : > tree/nothing
            head -c 1048576 /dev/urandom > tree/largest-small
            head -c 3000000 /dev/urandom > tree/large
            truncate -s 8M tree/zeros
            ln -s 'two words//deep/' tree/link
            ln -s $'/nowhere/\\xff' tree/dangling
            touch -d '2001-02-03 04:05:06.789012345' tree/large tree/empty
            chmod 4751 tree/large
            chmod 555 tree/read-only
            """;
    private static final String SAME_TREES = """
            describe() { (cd "$1" && find . -printf '%p %y %m %T@ %l\\n' | sort); }
            diff -r --no-dereference tree copy
            diff -a <(describe tree) <(describe copy)
            """;

    @TempDir
    static Path directory;

    private static Shell shell;
    private static LocalCluster cluster;

    @BeforeAll
    static void up() throws Exception {
        shell = new Shell(directory);
        cluster = new LocalCluster(shell.home(), Jvms.nodeFlags());
        String up = "cairn up --port " + LocalCluster.freePort();
        shell.ok("mkdir -m 755 home; " + up + " & " + up + "; wait $!");
    }

    @AfterAll
    static void down() throws Exception {
        cluster.down();
    }

    @Test
    void aJoinTokenNeedNotBeAmongTheArguments() throws Exception {
        shell.run("CAIRN_HOME=joiner CAIRN_JOIN=cairn1abc cairn node run").failedWith(2, "the join token is cut short");
    }

    @Test
    void upAndDownLeaveAMachinesOwnNodeAlone() throws Exception {
        shell.run("mkdir -p machine/node; touch machine/node/node.conf; CAIRN_HOME=machine cairn up")
                .failedWith(1, "'cairn node run' starts");
        shell.run("CAIRN_HOME=machine cairn down").failedWith(1, "stop its service");
    }

    @Test
    void balanceKeepsItsSettingsAndRefusesSenselessOnes() throws Exception {
        assertThat(shell.ok("cairn balance OFF --threshold 70% --link-speed 12M/s; cairn balance"))
                .contains("Balancing:  off", "Threshold:  0.7", "12 MiB/s", "No steps so far");
        shell.run("cairn balance maybe").failedWith(2, "'maybe' is neither on nor off");
        shell.run("cairn balance --cpu 0 --network 0").failedWith(1, "no load could reach the threshold");
        assertThat(shell.ok("cairn balance on --link-speed auto --json"))
                .contains("\"on\":true", "\"cpu\":1.0", "\"threshold\":0.7", "\"steps\":[]");
    }

    @Test
    void aTreeComesBackIdenticalAfterAllNodesAreKilled() throws Exception {
        shell.ok(MAKE_TREE + "cairn put -r tree /tree");
        for (LocalNode node : cluster.nodes()) {
            node.kill();
        }
        shell.run("cairn ls /").failedWith(1, "is not running", "Run 'cairn up'");
        assertThat(json(shell.run("cairn status --json").out()).get("health").getAsString())
                .isEqualTo("unavailable");

        shell.ok("cairn up; cairn get -r /tree copy\n" + SAME_TREES);
        assertThat(shell.ok("cairn cat /tree/$'\\xc4\\xe3\\xba'")).isEqualTo("gbk\n");
    }

    @Test
    void statusAndLocateGiveTheJsonThatScriptsRead() throws Exception {
        JsonObject status = json(shell.ok("cairn --timeout 30s status --json"));
        assertThat(status.keySet()).contains("usedBytes", "manager", "shards");
        assertThat(status.get("health").getAsString()).isEqualTo("ok");
        JsonObject node = status.getAsJsonArray("nodes").get(0).getAsJsonObject();
        assertThat(node.get("state").getAsString()).isEqualTo("up");
        assertThat(cluster.nodes().getFirst().pid()).hasValue(node.get("pid").getAsLong());
        assertThat(node.get("disks").getAsString()).isEqualTo(shell.home() + "/node1/disk1");

        assertThat(shell.ok("echo x | cairn put - /located; cairn locate --json /located --timeout 30s"))
                .matches("\\{\"shard\":1,\"objects\":\\[\\{\"index\":0,.*\"nodes\":\\[(\"node.\",?){3}]}]}\n");
    }

    @Test
    void aReadOnlySnapshotKeepsItsInstantUntilItIsDeletedWhole() throws Exception {
        shell.ok("cairn mkdir /live; echo old | cairn put - /live/f; cairn snapshot --read-only /live /kept");
        assertThat(shell.ok("echo new | cairn append /live/f; cairn cat /kept/f /live/f"))
                .isEqualTo("old\nold\nnew\n");
        shell.run("cairn rm /kept/f").failedWith(1, "read-only snapshot", "cairn rm -r");
        shell.ok("cairn rm -r /kept /live");
    }

    @Test
    void noNodeOfThreeCanBeDrainedOrRemoved() throws Exception {
        shell.run("cairn status --wait > /dev/null; cairn node drain node3")
                .failedWith(1, "cannot drain node3", "kept on 3 nodes, and 2 with a disk would be left");
        shell.run("cairn node remove node3").failedWith(1, "node3 is running", "cairn node drain node3");
        shell.run("cairn node drain node9").failedWith(1, "no node named node9");
    }

    @Test
    void fsckFindsNothingWrongWithASoundCluster() throws Exception {
        assertThat(shell.ok("cairn fsck --data; cairn fsck --json"))
                .contains("with checksums.\nNo file is damaged.\n{\"findings\":[],\"summary\":{", "\"damagedFiles\":0");
    }

    @Test
    void theHomeIsItsOwnersAlone() throws Exception {
        assertThat(shell.ok("find home -ignore_readdir_race -perm /077")).isEmpty();
    }

    @Test
    void aDeletedTreeCountsTowardItsQuotaAndComesBack() throws Exception {
        String output = shell.ok("""
                cairn mkdir -p /limited/tree
                cairn policy /limited --trash 90m --quota 8 --max-files 5 | grep -E 'Trash|Quota|Max' | tr -s ' '
                printf 12345 | cairn put - /limited/tree/five
                cairn rm -r /limited/tree
                cairn trash ls /limited | awk '{print $NF}'
                """);
        assertThat(output.lines())
                .containsExactly(
                        "Trash: 90m", "Quota: 8 B", "Max files: 5", "PATH", "/limited/tree/", "/limited/tree/five");
        shell.run("printf 12345 | cairn put - /limited/more").failedWith(1, "quota exceeded", "cairn trash empty");
        assertThat(shell.ok("cairn trash restore /limited/tree; cairn du -b /limited")
                        .lines())
                .containsExactly("Restored /limited/tree: 2 items.", "5\t/limited/tree", "5\t/limited");
    }

    @Test
    void fileCommandsActAsCoreutilsDo() throws Exception {
        String output = shell.ok("""
                printf 12345 > five; printf 1 > .one; chmod 644 five
                cairn mkdir -p /work/in /work/out
                cairn put five .one /work/in
                cairn mv /work/in/five /work/in/.one /work/out
                cairn chmod -R -w,go= /work/out
                cairn chown 4000001:4000002 /work/out/five
                cairn ls -l /work/out | cut -d ' ' -f 1-5,8
                cairn du -sb /work
                cairn rm -rf /work/out /work/absent
                cairn ls -a /work
                """);
        assertThat(output.lines()).containsExactly("-r-------- 1 4000001 4000002 5 five", "6\t/work", ".", "..", "in");
    }

    @Test
    void aFileIsReplacedOnlyWithForce() throws Exception {
        shell.ok("echo old > old; echo new > new; cairn put old /kept");
        shell.run("cairn put new /kept").failedWith(1, "/kept", "Add -f");
        shell.run("cairn get /kept new").failedWith(1, "new", "Add -f");
        assertThat(shell.ok("cairn put -f new /kept; cairn get -f /kept old; cat old"))
                .isEqualTo("new\n");
    }

    @Test
    void aMissingPathIsNamedWithoutItsControlCharacters() throws Exception {
        shell.run("cairn get $'/missing\\e[2J' missing").failedWith(1, "/missing\\x1b[2J", "no such file");
        assertThat(directory.resolve("missing")).doesNotExist();
    }

    @Test
    void aNewUserCanWorkInANewSubtree() throws Exception {
        assertThat(shell.ok("""
                cairn user add newcomer --subtree /home/newcomer
                export CAIRN_CREDENTIAL=newcomer.credential
                echo x | cairn put - /home/newcomer/first
                cairn ls
                """)).endsWith("which newcomer owns.\nfirst\n");
    }

    @Test
    void aNameOf256BytesIsRefused() throws Exception {
        shell.run("cairn put bin/cairn /" + "n".repeat(256)).failedWith(1, "at most 255 bytes");
    }

    @Test
    void wrongUsageHasStatus2() throws Exception {

        shell.run("cairn chmod -R 0 ''").failedWith(2, "empty");
    }

    @Test
    void aPortInUseStopsUpBeforeAnythingStarts() throws Exception {
        int port = LocalCluster.freePort();
        try (ServerSocket taken = new ServerSocket(port + 1, 1, InetAddress.getLoopbackAddress())) {
            shell.run("CAIRN_HOME=second cairn up --port " + port)
                    .failedWith(1, "port " + taken.getLocalPort() + " is in use", "--port");
        }
        assertThat(new LocalCluster(directory.resolve("second")).nodes()).isEmpty();
    }

    @Test
    void whatCannotBeReadIsNamedAndTheRestIsCopied() throws Exception {
        // Even root cannot read its own memory at address 0.
        shell.run("mkfifo pipe; cairn mkdir /partial; cairn put /proc/self/mem pipe bin/cairn /partial")
                .failedWith(1, "cannot read /proc/self/mem", "cannot copy pipe");
        assertThat(shell.ok("cairn ls -A /partial")).isEqualTo("cairn\n");
    }

    @Test
    void anInterruptedPutLeavesNoFile() throws Exception {
        Process put = shell.start("cairn mkdir /cut; exec cairn put - /cut/file");
        // A pipe holds far less than this, so the copy is under way when the write returns.
        put.getOutputStream().write(new byte[20 << 20]);
        put.toHandle().destroy();
        shell.finish(put).failedWith(128 + 15, "interrupted");
        assertThat(shell.ok("cairn ls -A /cut")).isEmpty();
    }

    @Test
    void aReaderThatGoesAwayEndsTheCommandQuietly() throws Exception {
        assertThat(shell.ok("head -c 2M /dev/zero | cairn put - /zeros; cairn cat /zeros | head -c 1"))
                .isEqualTo("\0");
    }

    @Test
    void linesOfSeveralAppendersStayWholeAndInOrderAcrossObjects() throws Exception {
        String output = shell.ok("""
                cairn mkdir /queue
                cairn policy /queue --object-size 64k
                seq -f 'a %g' 20000 | cairn append /queue/log &
                seq -f 'b %g' 20000 | cairn append /queue/log
                wait $!
                cairn tail -n +1 /queue/log > log
                cmp <(sort -s -k 1,1 log) <(seq -f 'a %g' 20000; seq -f 'b %g' 20000)
                cmp <(cairn tail -12 /queue/log) <(tail -12 log)
                """);

        assertThat(output).containsIgnoringWhitespaces("Replicas: 3", "Object size: 64 KiB", "Stripe: none");
        shell.run("(echo kept; head -c 16384 /dev/zero; echo; echo dropped) > input; cairn append /queue/log < input")
                .failedWith(1, "line 2", "at most 16384 bytes", "The lines before it were appended");
        assertThat(shell.ok("cairn tail -c 11 /queue/log")).isEqualTo("20000\nkept\n");
    }

    @Test
    void aFollowerSeesEachLineOfAPipeThatStaysOpen() throws Exception {
        Process append = shell.start("exec cairn append --json /followed");
        Writer input = append.outputWriter();
        input.append("0123456789\n").flush();
        assertThat(append.inputReader().readLine()).isEqualTo("{\"line\":1,\"offset\":0,\"length\":11}");
        Process tail = shell.start("exec cairn tail -f /followed");
        try (BufferedReader followed = tail.inputReader()) {
            assertThat(followed.readLine()).isEqualTo("0123456789");
            input.append("second\n").flush();
            assertThat(followed.readLine()).isEqualTo("second");
            input.append("no newline").close();
            assertThat(followed.readLine()).isEqualTo("no newline");
            assertThat(append.waitFor()).isZero();
        } finally {
            append.destroy();
            tail.destroy();
            tail.waitFor();
        }
    }

    @Test
    void aStripedFileComesBackIdenticalAndIsLocatedByItsUnits() throws Exception {
        List<String> output = shell.ok("""
                cairn mkdir -p /striped/below
                cairn policy --json /striped --object-size 256K --stripe 64K,3 | cut -d , -f 1-5
                head -c 900000 /dev/urandom > stripes
                cairn put stripes /striped/below/file
                cairn cat /striped/below/file | cmp stripes
                cairn locate /striped/below/file | awk 'NR > 2 { print $1, $2, $3 }'
                """).lines().toList();

        assertThat(output)
                .containsExactly(
                        "{\"path\":\"/striped\",\"replicas\":3,\"objectSize\":262144,\"stripeUnit\":65536,\"stripeCount\":3",
                        "0 0 262144",
                        "1 65536 262144",
                        "2 131072 262144",
                        "3 786432 65536",
                        "4 851968 48032");
        assertThat(shell.ok("""
                        cairn policy /striped --replicas 3 --stripe none --wait
                        cairn cat /striped/below/file | cmp stripes
                        cairn policy /striped/below/file
                        """).lines())
                .filteredOn(line -> line.matches("Replicas: +3|Stripe: +none"))
                .hasSize(4);
        assertThat(shell.ok("""
                        cairn policy /striped --object-size Inherit --replicas inherit --wait > /dev/null
                        cairn cat /striped/below/file | cmp stripes
                        cairn policy /striped/below/file
                        """)).containsPattern("Object size: +64");
        shell.run("cairn policy /striped --replicas 9").failedWith(1, "each replica needs a node of its own");
        shell.run("cairn policy /striped --replicas 0").failedWith(2, "at least 1");
        shell.run("cairn policy /striped --stripe 192K,2").failedWith(1, "must divide the object size");
        shell.run("cairn policy /striped --object-size 1G").failedWith(2, "up to 800 MiB");
    }

    @Test
    void specialFilesAreListedAsSuchAndLeftOutOfACopy() throws Exception {
        long special = json(shell.ok(
                        "cairn mkdir /special; echo x | cairn put - /special/z; cairn stat --json /special"))
                .get("inode")
                .getAsLong();
        try (InodeClient client =
                InodeClient.connect(cluster.clientOptions(), _ -> CompletableFuture.completedFuture(null))) {
            InodeTree tree = client.tree();
            User root = User.getDefaultInstance();
            int major259Minor300 = 0x11032c;
            tree.makeSpecial(
                            root,
                            special,
                            ByteString.copyFromUtf8("disk"),
                            Attributes.Type.BLOCK_DEVICE,
                            0600,
                            major259Minor300)
                    .join();
            tree.makeSpecial(root, special, ByteString.copyFromUtf8("pipe"), Attributes.Type.FIFO, 0644, 0)
                    .join();
        }

        assertThat(shell.ok("cairn ls -l /special"))
                .matches("brw------- .* 259, 300 .* disk\nprw-r--r-- .* pipe\n-.* z\n");
        shell.run("cairn get -r /special special")
                .failedWith(1, "cannot copy /special/disk", "cannot copy /special/pipe");
        assertThat(shell.ok("ls -A special; cairn fsck")).startsWith("z\n").endsWith("No file is damaged.\n");
    }

    @Test
    void theBenchmarkFindsEachRecordAtItsOffset() throws Exception {
        assertThat(shell.ok("cairn bench --only record-append --time 200ms --json"))
                .contains("\"workload\":\"record-append\",\"threads\":16");
    }

    @Test
    @Tag("ci")
    void downAlsoStopsAFrozenNode() throws Exception {
        String output =
                shell.ok("kill -STOP " + cluster.nodes().getLast().pid().orElseThrow() + "; cairn down; cairn down");
        assertThat(output).contains("Stopped 3 nodes", "No cluster is running");
        assertThat(cluster.isRunning()).isFalse();
        shell.ok("cairn up");
    }

    private static JsonObject json(String text) {
        return JsonParser.parseString(text).getAsJsonObject();
    }
}
