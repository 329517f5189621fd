package io.cairn.metadata.access;

import com.google.protobuf.ByteString;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Place;

/**
 * One component of a path, and the directory in which it is looked up.
 *
 * @param name empty if the path is only slashes
 * @param wantsDirectory whether a slash follows the name
 */
public record Slot(Inode directory, ByteString name, boolean wantsDirectory) {
    private static final ByteString DOT = ByteString.copyFromUtf8(".");
    private static final ByteString DOT_DOT = ByteString.copyFromUtf8("..");

    public enum Kind {
        NAME,
        DOT,
        DOT_DOT,
        ROOT
    }

    public Kind kind() {
        if (name.isEmpty()) {
            return Kind.ROOT;
        }
        if (name.size() > DOT_DOT.size()) {
            return Kind.NAME;
        }
        return name.equals(DOT) ? Kind.DOT : name.equals(DOT_DOT) ? Kind.DOT_DOT : Kind.NAME;
    }

    /** Whether an entry can be made or removed here. */
    public boolean isName() {
        return kind() == Kind.NAME;
    }

    public Place place() {
        return new Place(directory.number(), name);
    }

    /** Whether the inode lives here, and not under another of its names. */
    public boolean holds(Inode inode) {
        return inode.place().equals(place());
    }
}
