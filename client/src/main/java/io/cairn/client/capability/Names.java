package io.cairn.client.capability;

import com.google.protobuf.ByteString;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The cached names of one directory, absent ones too. */
final class Names {
    static final long ABSENT = 0;

    private final Map<ByteString, Long> inodes = new HashMap<>();
    /** Whether every name that is not here is absent. */
    boolean complete;

    /** The inode's number, {@link #ABSENT}, or null if the shard must be asked. */
    @Nullable
    Long get(ByteString name) {
        Long inode = inodes.get(name);
        return inode == null && complete ? Long.valueOf(ABSENT) : inode;
    }

    void put(ByteString name, long inode) {
        if (inode == ABSENT && complete) {
            inodes.remove(name);
        } else {
            inodes.put(name, inode);
        }
    }

    int size() {
        return inodes.size();
    }
}
