package io.cairn.system.format;

import com.google.protobuf.ByteString;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.FileLocation;
import io.cairn.client.FileStatus;
import io.cairn.client.Usage;
import io.cairn.client.cluster.Cluster;
import io.cairn.client.cluster.Futures;
import io.cairn.protocol.wire.GetXattr;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.ListXattrs;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataRequest;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** All that users can see of a cluster, as lines of text. A line starts with the path that it is about. */
final class Manifest implements AutoCloseable {
    private final Cairn cairn;
    private final Cluster cluster;

    Manifest(ClientOptions administrator) throws IOException {
        cairn = Cairn.connect(administrator);
        cluster = administrator.connect();
    }

    static String digest(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    static Location locationOf(CairnPath path) {
        return Location.newBuilder()
                .setPath(ByteString.copyFrom(path.toBytes()))
                .build();
    }

    List<String> ofAll() throws IOException {
        List<String> lines = of(CairnPath.ROOT);
        cairn.trash()
                .list(
                        CairnPath.ROOT,
                        item -> lines.add("%s in the trash: version %s, %s, owner %s, deleted by %s at %s"
                                .formatted(
                                        item.path(),
                                        item.version(),
                                        item.isDirectory() ? "directory" : item.size() + " bytes",
                                        item.owner(),
                                        item.deleter(),
                                        item.deleted())));
        for (Identity user : cairn.users().list()) {
            lines.add("user %s: credential %s, %s:%s, groups %s, administrator %s, subtree '%s'"
                    .formatted(
                            user.getName(),
                            user.getCredential(),
                            user.getUid(),
                            user.getGid(),
                            user.getGroupsList(),
                            user.getAdministrator(),
                            user.getSubtree().toStringUtf8()));
        }
        lines.add("balancing: " + cairn.balancing().report().getSettings().getOn());
        return lines;
    }

    /** Of a path, and of all below it. */
    List<String> of(CairnPath path) throws IOException {
        FileStatus status = cairn.statLink(path);
        List<String> facts = new ArrayList<>(List.of(attributes(status), times(status)));
        if (status.isFile()) {
            facts.addAll(List.of(bytes(path), objects(path), policy(path)));
        } else if (status.isDirectory()) {
            facts.addAll(List.of(usage(path), policy(path)));
        } else if (status.isSymbolicLink()) {
            facts.add("target: " + status.target());
        }
        if (!status.isSymbolicLink()) {
            facts.addAll(extendedAttributes(path));
        }
        List<String> lines = new ArrayList<>();
        facts.forEach(fact -> lines.add(path + " " + fact));
        if (status.isDirectory()) {
            for (DirectoryEntry entry : cairn.list(path).toList()) {
                lines.addAll(of(entry.path()));
            }
        }
        return lines;
    }

    private static String attributes(FileStatus status) {
        return "inode: %x, type %s, mode %o, %s:%s, %s links, %s bytes%s"
                .formatted(
                        status.inode(),
                        status.type().getNumber(),
                        status.mode(),
                        status.uid(),
                        status.gid(),
                        status.links(),
                        status.size(),
                        status.isReadOnly() ? ", read-only" : "");
    }

    private static String times(FileStatus status) {
        return "times: %s %s %s".formatted(status.accessed(), status.modified(), status.changed());
    }

    private String bytes(CairnPath file) throws IOException {
        try (InputStream in = cairn.read(file)) {
            return "sha256: " + digest(in.readAllBytes());
        }
    }

    private String objects(CairnPath file) throws IOException {
        FileLocation location = cairn.locate(file);
        List<String> objects = location.objects().stream()
                .map(object -> (object.index() + (object.shared() ? " frozen " : " ") + object.erasure()).strip())
                .toList();
        return "shard: %s, objects %s".formatted(location.shard(), objects);
    }

    private String usage(CairnPath directory) throws IOException {
        Usage usage = cairn.usage(directory);
        return "totals: %s bytes, %s files, %s directories, %s in snapshots, %s in %s of trash"
                .formatted(
                        usage.bytes(),
                        usage.files(),
                        usage.directories(),
                        usage.snapshotBytes(),
                        usage.trashBytes(),
                        usage.trashFiles());
    }

    private String policy(CairnPath path) throws IOException {
        DirectoryPolicy policy = cairn.policy(path);
        return "policy: objects of %s, stripe %s, %s replicas, code %s, trash %s, quota %s/%s, pin %s"
                .formatted(
                        policy.objectSize().orElse(0),
                        policy.stripe()
                                .map(stripe -> stripe.count() + "x" + stripe.unit())
                                .orElse("none"),
                        policy.replicas().orElse(0),
                        policy.erasure()
                                .map(code -> code.data() + "+" + code.parity())
                                .orElse("none"),
                        policy.trash().orElse(Duration.ZERO),
                        policy.quota().orElse(0),
                        policy.maxFiles().orElse(0),
                        policy.pin().orElse(0));
    }

    private List<String> extendedAttributes(CairnPath path) throws IOException {
        List<String> facts = new ArrayList<>();
        ListXattrs.Builder list = ListXattrs.newBuilder().setLocation(locationOf(path));
        for (ByteString name : values(MetadataRequest.newBuilder().setListXattrs(list))) {
            GetXattr.Builder get =
                    GetXattr.newBuilder().setLocation(locationOf(path)).setName(name);
            ByteString value =
                    values(MetadataRequest.newBuilder().setGetXattr(get)).getFirst();
            facts.add(name.toStringUtf8() + ": 0x" + HexFormat.of().formatHex(value.toByteArray()));
        }
        return facts;
    }

    private List<ByteString> values(MetadataRequest.Builder request) throws IOException {
        return Futures.await(cluster.metadata().read(request)).getValuesList();
    }

    @Override
    public void close() {
        cairn.close();
        cluster.close();
    }
}
