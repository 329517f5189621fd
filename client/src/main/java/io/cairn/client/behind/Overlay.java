package io.cairn.client.behind;

import com.google.protobuf.ByteString;
import io.cairn.client.cluster.Session;
import io.cairn.protocol.wire.Attributes;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Names and inodes as the queued changes leave them. Each entry goes with the last change that touched it. */
final class Overlay {
    /** @param inode 0 if the name is gone */
    record Binding(long change, Session session, long inode) {}

    /**
     * @param newAt where a file or link is that no other client can have seen, or null for any other inode
     * @param file for a file that may not be committed yet
     */
    record Shadow(
            long change,
            Session session,
            Supplier<Attributes> attributes,
            @Nullable Name newAt,
            @Nullable NewFile file) {}

    record Name(long directory, ByteString name) {}

    /** Both are in the order of their changes. */
    private final Map<Name, Binding> names = new LinkedHashMap<>();

    private final Map<Long, Shadow> inodes = new LinkedHashMap<>();

    @Nullable
    Binding find(long directory, ByteString name) {
        return names.isEmpty() ? null : names.get(new Name(directory, name));
    }

    @Nullable
    Shadow find(long inode) {
        return inodes.isEmpty() ? null : inodes.get(inode);
    }

    void put(Name name, Binding binding) {
        names.remove(name);
        names.put(name, binding);
    }

    void put(long inode, Shadow shadow) {
        inodes.remove(inode);
        inodes.put(inode, shadow);
    }

    void forgetThrough(long change) {
        forget(names.values().iterator(), Binding::change, change);
        forget(inodes.values().iterator(), Shadow::change, change);
    }

    private static <T> void forget(Iterator<T> entries, ToLongFunction<T> changeOf, long through) {
        while (entries.hasNext() && changeOf.applyAsLong(entries.next()) <= through) {
            entries.remove();
        }
    }
}
