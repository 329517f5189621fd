package io.cairn.hadoop;

import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Accounts;
import io.cairn.client.Cairn;
import io.cairn.node.NodeConfig;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Paths;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One cluster of three nodes for all tests of this module. It stops when the last has run. */
final class SharedCluster implements BeforeAllCallback {
    static final URI ROOT = URI.create("cairn:///");
    private static final java.nio.file.Path HOME =
            Paths.get("target", "cluster").toAbsolutePath();
    private static final LocalCluster NODES = new LocalCluster(HOME, List.of("-XX:TieredStopAtLevel=1"));
    private static final Configuration SETTINGS = new Configuration();

    @Override
    public void beforeAll(ExtensionContext context) {
        context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).computeIfAbsent(SharedCluster.class, key -> {
            try {
                return start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** A copy, since reading Hadoop's defaults again would take longer than most tests. */
    static Configuration configuration() {
        return new Configuration(SETTINGS);
    }

    /** As an ordinary user, whom permissions bind. The root is that user's. */
    static FileSystem files() throws IOException {
        return FileSystem.get(ROOT, SETTINGS);
    }

    static FileContext context() throws IOException {
        return FileContext.getFileContext(ROOT, SETTINGS);
    }

    /** As the administrator, and on a connection other than that of {@link #files}. */
    static FileSystem newAdministrator() throws IOException {
        Configuration conf = configuration();
        conf.set(CairnFileSystem.CREDENTIAL, NODES.credential().toString());
        return FileSystem.newInstance(ROOT, conf);
    }

    /** The Java API, as the administrator. */
    static Cairn connect() throws IOException {
        return Cairn.connect(NODES.clientOptions());
    }

    static List<LocalNode> nodes() throws IOException {
        return NODES.nodes();
    }

    private static AutoCloseable start() throws IOException {
        remove();
        // With TLS, so that the jar's renamed native library has to load beside the original.
        NODES.up(LocalCluster.Options.DEFAULT.port(LocalCluster.freePort()).tls(true));
        java.nio.file.Path credential = HOME.resolve("user");
        issue(credential);
        SETTINGS.addResource("contract/cairn.xml");
        SETTINGS.set(CairnFileSystem.CREDENTIAL, credential.toString());
        SETTINGS.set("fs.AbstractFileSystem.cairn.impl", CairnFs.class.getName());
        return () -> {
            try {
                FileSystem.closeAll();
            } finally {
                remove();
            }
        };
    }

    /** The user has the name and the groups of this process, since Hadoop's tests expect those. */
    private static void issue(java.nio.file.Path credential) throws IOException {
        UserGroupInformation me = UserGroupInformation.getCurrentUser();
        Identity.Builder user = Identity.newBuilder()
                .setName(me.getShortUserName())
                .setUid(Accounts.USERS.numberOf(me.getShortUserName()).orElseThrow())
                .setGid(Accounts.GROUPS.numberOf(me.getPrimaryGroupName()).orElseThrow());
        me.getGroupsSet().forEach(group -> Accounts.GROUPS.numberOf(group).ifPresent(user::addGroups));
        NodeConfig node = NodeConfig.load(nodes().get(0).directory());
        ClusterKey.load(node.keyFile())
                .issue(user.build(), List.of(node.address()))
                .save(credential);
    }

    private static void remove() throws IOException {
        NODES.down();
        FileUtil.fullyDelete(HOME.toFile());
    }
}
