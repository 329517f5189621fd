package io.cairn.system.fault.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.client.CairnPath;
import io.cairn.client.DirectoryEntry;
import io.cairn.client.FileStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One client's renames, links and deletions all over a small tree, whose directories forced moves keep in different
 * shards. Another client must find every name once, with its inode and its count of links.
 */
final class Crossings implements Workload {
    private static final CairnPath TOP = CairnPath.of("/crossings");
    private static final int MOST = 24;
    private static final int STEPS_PER_AUDIT = 8;

    /** A directory that is renamed takes its names along, so each is kept under its parent's inode. */
    private record Name(long parent, String name, long inode, boolean isDirectory) {}

    private final List<Name> names = new ArrayList<>();
    private long top;

    @Override
    public void prepare(Client client) throws IOException {
        client.cairn.createDirectory(TOP);
        top = client.cairn.stat(TOP).inode();
    }

    @Override
    public void change(Client client) throws IOException {
        List<Name> directories = names.stream().filter(Name::isDirectory).toList();
        int place = client.random.nextInt(directories.size() + 1);
        long parent = place == directories.size() ? top : directories.get(place).inode();
        String fresh = "n" + client.history.newValue();
        int pick = client.random.nextInt(MOST);
        if (pick >= names.size()) {
            create(client, parent, fresh);
        } else if (client.random.nextInt(4) > 0) {
            rename(client, names.get(pick), parent, fresh);
        } else {
            linkOrDelete(client, names.get(pick), parent, fresh);
        }
        if (client.random.nextInt(STEPS_PER_AUDIT) == 0) {
            audit(client);
        }
    }

    private void create(Client client, long parent, String name) throws IOException {
        CairnPath path = pathOf(parent).resolve(name);
        boolean isDirectory = client.random.nextBoolean();
        client.history.change(
                isDirectory
                        ? () -> client.cairn.createDirectory(path)
                        : () -> client.cairn.create(path).close());
        names.add(new Name(
                parent,
                name,
                client.history.ask(() -> client.witness.stat(path)).inode(),
                isDirectory));
    }

    private void rename(Client client, Name old, long parent, String name) throws IOException {
        if (!isWithin(parent, old.inode())) {
            client.history.change(() -> client.cairn.renameWithoutReplacing(
                    pathOf(old), pathOf(parent).resolve(name)));
            names.set(names.indexOf(old), new Name(parent, name, old.inode(), old.isDirectory()));
        }
    }

    private void linkOrDelete(Client client, Name old, long parent, String name) throws IOException {
        if (!old.isDirectory() && client.random.nextInt(3) == 0) {
            client.history.change(() -> client.cairn.createLink(pathOf(parent).resolve(name), pathOf(old)));
            names.add(new Name(parent, name, old.inode(), false));
        } else if (names.stream().noneMatch(other -> other.parent() == old.inode())) {
            client.history.change(() -> client.cairn.delete(pathOf(old)));
            names.remove(old);
        }
    }

    @Override
    public void audit(Client client) throws IOException {
        List<Name> found = new ArrayList<>();
        collect(client, TOP, top, found);
        assertThat(found).containsExactlyInAnyOrderElementsOf(names);
    }

    private void collect(Client client, CairnPath path, long directory, List<Name> found) throws IOException {
        for (DirectoryEntry entry :
                client.history.ask(() -> client.witness.list(path).toList())) {
            FileStatus status = entry.status();
            found.add(new Name(directory, entry.path().name(), status.inode(), status.isDirectory()));
            long links = status.isDirectory()
                    ? 2
                            + names.stream()
                                    .filter(name -> name.isDirectory() && name.parent() == status.inode())
                                    .count()
                    : names.stream()
                            .filter(name -> name.inode() == status.inode())
                            .count();
            assertThat((long) status.links())
                    .as("the links of %s", entry.path())
                    .isEqualTo(links);
            if (status.isDirectory()) {
                collect(client, entry.path(), status.inode(), found);
            }
        }
    }

    private boolean isWithin(long directory, long ancestor) {
        return directory == ancestor
                || (directory != top && isWithin(nameOf(directory).parent(), ancestor));
    }

    private CairnPath pathOf(Name name) {
        return pathOf(name.parent()).resolve(name.name());
    }

    private CairnPath pathOf(long directory) {
        return directory == top ? TOP : pathOf(nameOf(directory));
    }

    private Name nameOf(long directory) {
        return names.stream()
                .filter(name -> name.inode() == directory)
                .findAny()
                .orElseThrow();
    }
}
