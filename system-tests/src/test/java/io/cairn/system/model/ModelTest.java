package io.cairn.system.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.Identity;
import io.cairn.system.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the same random operations on a three-node cluster and on a local directory. As root it takes turns with two
 * ordinary users. {@code -Dcairn.seed} and {@code -Dcairn.operations} vary it.
 */
class ModelTest {
    private static final long SEED = Long.getLong("cairn.seed", 1);
    private static final int OPERATIONS = Integer.getInteger("cairn.operations", 2000);
    private static final CairnPath ROOT = CairnPath.of("/model");

    private record Refused(String errno) {}

    private final List<Identity> users = users();
    private final List<Subject> clients = new ArrayList<>();
    private final Set<String> seen = new TreeSet<>();
    private Subject model;

    @Test
    void cairnAgreesWithALocalDirectoryInErrorsTooAndFreesAllItsSpace(@TempDir Path temporary) throws IOException {
        Path directory = Files.createDirectory(temporary.resolve("model"));
        Libc.call("chmod", temporary.toString(), 0755);
        model = new LocalSubject(directory);
        int umask = Libc.call("umask", 0);
        try (TestCluster cluster = TestCluster.start(temporary.resolve("home"), 3)) {
            Cairn administrator = cluster.connect();
            administrator.createDirectory(ROOT, 0777);
            Identity first = users.getFirst();
            administrator.setAttributes(
                    ROOT, AttributeChange.NONE.uid(first.getUid()).gid(first.getGid()));
            model.chmod("", 0777);
            for (Identity user : users) {
                clients.add(new CairnSubject(cluster.connectAs(user), ROOT));
            }

            Random random = new Random(SEED);
            Operations operations = new Operations(random, directory, users);
            for (int step = 0; step < OPERATIONS; step++) {
                Operations.Operation operation = operations.next();
                compare(
                        step,
                        operation,
                        operation.byFirstUser() ? 0 : random.nextInt(2) * random.nextInt(users.size()));
            }
            compareTrees(".");
            cluster.finishMoves();
            assertThat(seen)
                    .filteredOn(outcome -> outcome.endsWith(" succeeded"))
                    .hasSize(16);
            assertThat(seen)
                    .contains("ENOENT", "EEXIST", "ENOTDIR", "EISDIR", "ENOTEMPTY", "EACCES", "EPERM")
                    .contains("EINVAL", "ENAMETOOLONG", "ELOOP");

            administrator.deleteTree(ROOT);
            administrator.trash().empty();
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() ->
                            assertThat(administrator.status().getUsedBytes()).isZero());
        } finally {
            Libc.call("umask", umask);
        }
    }

    private void compare(int step, Operations.Operation operation, int user) throws IOException {
        Object expected;
        actAs(users.get(user));
        try {
            expected = outcome(operation.body(), model);
        } finally {
            actAs(users.getFirst());
        }
        assertThat(outcome(operation.body(), clients.get(user)))
                .as("seed %d, step %d: user %d: %s %s", SEED, step, user, operation.kind(), operation.arguments())
                .isEqualTo(expected);
        seen.add(expected instanceof Refused(String errno) ? errno : operation.kind() + " succeeded");
    }

    private void compareTrees(String path) throws IOException {
        Subject cairn = clients.getFirst();
        Subject.Status status = model.stat(path, false);
        assertThat(cairn.stat(path, false)).as(path).isEqualTo(status);
        if (status.type() == 'l') {
            assertThat(cairn.readLink(path)).isEqualTo(model.readLink(path));
            return;
        }
        model.chmod(path, 0777);
        cairn.chmod(path, 0777);
        if (status.type() == 'd') {
            assertThat(cairn.list(path)).as(path).isEqualTo(model.list(path));
            for (String name : model.list(path)) {
                compareTrees(path + "/" + name);
            }
        }
        for (long position = 0; position < status.size(); position += 16 << 20) {
            assertThat(Arrays.mismatch(cairn.stream(path, position, 16 << 20), model.read(path, position, 16 << 20)))
                    .as("%s from %d", path, position)
                    .isEqualTo(-1);
        }
    }

    private static Object outcome(Operations.Query body, Subject subject) throws IOException {
        try {
            return body.on(subject);
        } catch (Subject.Refusal e) {
            return new Refused(e.getMessage());
        } catch (CairnException e) {
            return new Refused(e.code().name());
        }
    }

    /** Only this thread changes, and only for the file system. */
    private static void actAs(Identity user) throws IOException {
        Libc.call("setfsgid", user.getGid());
        Libc.call("setfsuid", user.getUid());
    }

    private static List<Identity> users() {
        UnixSystem me = new UnixSystem();
        Identity.Builder user = Identity.newBuilder().setName("user");
        Arrays.stream(me.getGroups()).forEach(group -> user.addGroups((int) group));
        Identity first = user.clone()
                .setUid((int) me.getUid())
                .setGid((int) me.getGid())
                .setAdministrator(me.getUid() == 0)
                .build();
        if (!first.getAdministrator()) {
            return List.of(first);
        }
        return List.of(
                first,
                user.setUid(1001).setGid(1001).build(),
                user.setUid(1002).setGid(1002).build());
    }
}
