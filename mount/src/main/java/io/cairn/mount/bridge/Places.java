package io.cairn.mount.bridge;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Futures;
import io.cairn.client.inode.Seen;
import io.cairn.mount.fuse.Call;
import io.cairn.mount.fuse.MountPoint;
import io.cairn.protocol.wire.Attributes;
import io.netty.util.concurrent.EventExecutor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Where the kernel has each directory. When a lookup finds one under a new parent, the kernel moves its own entry, but
 * not within a rename(2), which holds the locks for that: the call starts over once, and then fails with ESTALE. So the
 * asking thread's next request, which holds no lock, waits while another thread looks the directory up.
 */
final class Places {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final ByteString SLASH = ByteString.copyFromUtf8("/");
    private static final int PATH_MAX = 4096;

    private record Place(long parent, ByteString name) {}

    private final EventExecutor loop;
    private final MountPoint mount;
    private final long root;
    private final Recent<Place> directories = new Recent<>();
    /** By thread, the moved directory that its last lookup found. */
    private final Recent<Long> unsettled = new Recent<>();

    Places(EventExecutor loop, MountPoint mount, long root) {
        this.root = root;
        this.loop = loop;
        this.mount = mount;
    }

    /** Says whether this is a directory that the kernel had under another parent. */
    boolean note(long parent, ByteString name, Seen child) {
        if (child.attributes().getType() != Attributes.Type.DIRECTORY) {
            return false;
        }
        Place earlier = directories.get(child.attributes().getInode());
        directories.put(child.attributes().getInode(), new Place(parent, name));
        return earlier != null && earlier.parent() != parent;
    }

    /** Only for the number in a listing's "..". The kernel itself resolves that name. */
    long parentOf(long directory) {
        Place place = directories.get(directory);
        return place == null ? directory : place.parent();
    }

    void unsettle(Call lookup, long directory) {
        unsettled.put(lookup.thread(), directory);
    }

    /** Completes when a request may be served. */
    CompletableFuture<?> settle(Call call) {
        Long moved = unsettled.remove(call.thread());
        return moved == null
                ? Futures.done()
                : CompletableFuture.anyOf(
                        mount.lookUp(pathOf(moved)).thenRunAsync(() -> {}, loop), Delays.of(loop, PATIENCE.toNanos()));
    }

    /** For one line of the log: the path within the mount of a name in a directory, or with no name of the directory. */
    String describe(long directory, ByteString name) {
        ByteString above = pathOf(directory);
        String start = above.isEmpty() && directory != root ? "(inode " + directory + ")" : above.toStringUtf8();
        return (start + "/" + name.toStringUtf8()).replaceAll("\\p{Cntrl}", "?");
    }

    /** Empty if it is not known. */
    private ByteString pathOf(long directory) {
        ByteString path = ByteString.EMPTY;
        for (long inode = directory; inode != root; ) {
            Place place = directories.get(inode);
            if (place == null || path.size() > PATH_MAX) {
                return ByteString.EMPTY;
            }
            path = SLASH.concat(place.name()).concat(path);
            inode = place.parent();
        }
        return path;
    }
}
