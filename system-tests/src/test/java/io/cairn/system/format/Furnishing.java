package io.cairn.system.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.cairn.client.Access;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.RecordAppender;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.auth.Credential;
import io.cairn.protocol.wire.AddUser;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.MakeSpecial;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.MoveDirectory;
import io.cairn.protocol.wire.SetXattr;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Gives a cluster one of each thing that it can store, and notes the bytes that every file must have. */
final class Furnishing implements AutoCloseable {
    static final CairnPath LAST_WRITTEN = CairnPath.of("/files/last-written");
    static final byte[] LAST_WORDS = "These bytes are only in the journals.".getBytes(UTF_8);

    private static final int KIB = 1 << 10;
    private static final DirectoryPolicy NONE = DirectoryPolicy.NONE;

    private final Map<String, byte[]> files;
    private final Random random;
    private final Cairn cairn;
    private final Cluster cluster;

    Furnishing(ClientOptions administrator, Map<String, byte[]> files) throws IOException {
        this.files = files;
        this.random = new Random(files.size());
        this.cairn = Cairn.connect(administrator);
        this.cluster = administrator.connect();
    }

    /** What will be in checkpoints. */
    void begin() throws IOException {
        cairn.balancing().turn(false);
        cairn.setPolicy(
                CairnPath.ROOT,
                NONE.withObjectSize(65_536 * KIB).withReplicas(3).withTrash(Duration.ofDays(7)));
        plainFiles();
        layouts();
        shards();
        cairn.snapshotReadOnly(CairnPath.of("/objects"), CairnPath.of("/snapshot"));
        for (String name : List.of("many", "records", "sparse")) {
            files.put("/snapshot/" + name, files.get("/objects/" + name));
        }
        directory("/deleted", NONE);
        put("/deleted/early", 5000);
        cairn.delete(CairnPath.of("/deleted/early"));
    }

    /** What will be only in the logs. */
    void goOn(StoredHome home) throws IOException {
        write("/objects/many", 70 * KIB, pattern(9000));
        cairn.truncate(CairnPath.of("/objects/sparse"), 300 * KIB + 7);
        files.put("/objects/sparse", Arrays.copyOf(files.get("/objects/sparse"), 300 * KIB + 7));
        appendRecords(2);
        put("/pinned/late", 300);
        cairn.rename(CairnPath.of("/files/to-rename"), CairnPath.of("/files/naïve 名前"));
        files.put("/files/naïve 名前", files.remove("/files/to-rename"));
        directory("/deleted/tree", NONE);
        put("/deleted/tree/late", 6000);
        cairn.deleteTree(CairnPath.of("/deleted/tree"));
        users(home);
    }

    void writeLast() throws IOException {
        write(LAST_WRITTEN.toString(), 10, LAST_WORDS);
    }

    private void plainFiles() throws IOException {
        directory("/files", NONE);
        put("/files/empty", 0);
        put("/files/large", 140 * KIB + 1);
        put("/files/to-rename", 20);
        put(LAST_WRITTEN.toString(), 100);
        CairnPath small = put("/files/small", 1000);
        cairn.createLink(CairnPath.of("/files/hard-link"), small);
        files.put("/files/hard-link", files.get("/files/small"));
        cairn.createSymbolicLink(CairnPath.of("/files/symbolic-link"), "../files/small");
        change(MetadataRequest.newBuilder()
                .setMakeSpecial(MakeSpecial.newBuilder()
                        .setLocation(Manifest.locationOf(CairnPath.of("/files/pipe")))
                        .setType(Attributes.Type.FIFO)
                        .setMode(0620)));
        setXattr(small, "user.binary", "00ff80");
        setXattr(small, "user.empty", "");
        setXattr(CairnPath.of("/files"), "user.of-directory", "01");
        cairn.setAttributes(small, AttributeChange.NONE.uid(1000).gid(100));
        cairn.setAttributes(
                small,
                AttributeChange.NONE
                        .mode(04751)
                        .accessed(Instant.parse("1969-07-20T20:17:40Z"))
                        .modified(Instant.parse("2100-01-02T03:04:05.123456789Z")));
    }

    private void layouts() throws IOException {
        directory("/objects", NONE.withObjectSize(64 * KIB));
        put("/objects/many", 150 * KIB + 3);
        put("/objects/sparse", 10);
        write("/objects/sparse", 299 * KIB, pattern(5000));
        put("/objects/records", 0);
        appendRecords(7);
        directory("/striped", NONE.withObjectSize(128 * KIB).withStripe(64 * KIB, 2));
        put("/striped/file", 270 * KIB);
        directory("/two-replicas", NONE.withReplicas(2));
        put("/two-replicas/file", 9000);
        directory("/coded", NONE.withObjectSize(128 * KIB).withErasure(2, 1));
        put("/coded/file", 170 * KIB + 5);
        settle("/coded");
    }

    private void shards() throws IOException {
        directory("/pinned", NONE.withPin(2));
        settle("/pinned");
        put("/pinned/file", 2000);
        cairn.createLink(CairnPath.of("/pinned/link-across-shards"), CairnPath.of("/files/large"));
        files.put("/pinned/link-across-shards", files.get("/files/large"));
        directory("/split", NONE);
        List<String> names = List.of("a", "b", "c", "d", "a-name-of-three-words");
        for (String name : names) {
            put("/split/" + name, 10);
        }
        change(MetadataRequest.newBuilder()
                .setMoveDirectory(MoveDirectory.newBuilder()
                        .setPath(ByteString.copyFromUtf8("/split"))
                        .addAllShards(List.of(1, 2))));
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            Set<Integer> shards = new HashSet<>();
            for (String name : names) {
                shards.add(cairn.locate(CairnPath.of("/split/" + name)).shard());
            }
            assertThat(shards).containsExactlyInAnyOrder(1, 2);
        });
    }

    private void users(StoredHome home) throws IOException {
        directory("/home", NONE.withQuota(100 * KIB).withMaxFiles(10));
        cairn.setAttributes(
                CairnPath.of("/home"), AttributeChange.NONE.uid(1001).gid(1002).mode(0700));
        add(Identity.newBuilder()
                        .setName("user")
                        .setUid(1001)
                        .setGid(1002)
                        .addGroups(100)
                        .setSubtree(ByteString.copyFromUtf8("/home"))
                        .setSubtreeInode(cairn.stat(CairnPath.of("/home")).inode()))
                .save(home.credentialOf("user"));
        put("/home/file", 30 * KIB);
        add(Identity.newBuilder().setName("revoked").setUid(1003).setGid(1003)).save(home.credentialOf("revoked"));
        cairn.users().revoke("revoked");
        Files.writeString(
                home.joinToken(), cairn.users().invite(Duration.ofDays(1)).text());
    }

    private Credential add(Identity.Builder user) throws IOException {
        return cairn.users().add(AddUser.newBuilder().setIdentity(user).build());
    }

    private void directory(String name, DirectoryPolicy policy) throws IOException {
        cairn.createDirectory(CairnPath.of(name));
        if (!policy.equals(NONE)) {
            cairn.setPolicy(CairnPath.of(name), policy);
        }
    }

    private void settle(String directory) throws IOException {
        assertThat(cairn.awaitRelayout(CairnPath.of(directory), _ -> {}).isComplete())
                .isTrue();
    }

    private CairnPath put(String name, int length) throws IOException {
        files.put(name, pattern(length));
        try (OutputStream out = cairn.create(CairnPath.of(name))) {
            out.write(files.get(name));
        }
        return CairnPath.of(name);
    }

    private void write(String name, int offset, byte[] bytes) throws IOException {
        try (CairnFile file = cairn.open(CairnPath.of(name), Access.WRITE)) {
            file.write(ByteBuffer.wrap(bytes), offset);
        }
        note(name, offset, bytes);
    }

    /** The seventh overflows its object. */
    private void appendRecords(int count) throws IOException {
        try (RecordAppender appender = cairn.appender(CairnPath.of("/objects/records"))) {
            for (int i = 0; i < count; i++) {
                byte[] record = pattern(10_000);
                note("/objects/records", (int) appender.append(record), record);
            }
        }
    }

    private void note(String name, int offset, byte[] bytes) {
        byte[] next = Arrays.copyOf(files.get(name), Math.max(files.get(name).length, offset + bytes.length));
        System.arraycopy(bytes, 0, next, offset, bytes.length);
        files.put(name, next);
    }

    private void setXattr(CairnPath path, String name, String hex) throws IOException {
        change(MetadataRequest.newBuilder()
                .setSetXattr(SetXattr.newBuilder()
                        .setLocation(Manifest.locationOf(path))
                        .setName(ByteString.copyFromUtf8(name))
                        .setValue(ByteString.fromHex(hex))));
    }

    private void change(MetadataRequest.Builder request) throws IOException {
        Futures.await(cluster.metadata().change(request));
    }

    /** It compresses well, and yet no two blocks are alike, so bytes from a wrong place show. */
    private byte[] pattern(int length) {
        byte[] bytes = new byte[length];
        byte[] word = new byte[3];
        for (int at = 0; at < length; at++) {
            if (at % 3500 == 0) {
                random.nextBytes(word);
            }
            bytes[at] = word[at % word.length];
        }
        return bytes;
    }

    @Override
    public void close() {
        cairn.close();
        cluster.close();
    }
}
