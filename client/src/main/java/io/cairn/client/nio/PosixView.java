package io.cairn.client.nio;

import io.cairn.client.AttributeChange;
import java.io.IOException;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The basic, owner and POSIX views of a path, in one. */
record PosixView(NioPath path, boolean follow) implements PosixFileAttributeView {
    @Override
    public String name() {
        return "posix";
    }

    @Override
    public PosixAttributes readAttributes() throws IOException {
        return new PosixAttributes(path.status(follow));
    }

    @Override
    public void setTimes(@Nullable FileTime modified, @Nullable FileTime accessed, @Nullable FileTime created)
            throws IOException {
        AttributeChange change = AttributeChange.NONE;
        if (modified != null) {
            change = change.modified(modified.toInstant());
        }
        if (accessed != null) {
            change = change.accessed(accessed.toInstant());
        }
        apply(change);
    }

    @Override
    public void setPermissions(Set<PosixFilePermission> permissions) throws IOException {
        apply(AttributeChange.NONE.mode(Modes.of(permissions)));
    }

    @Override
    public void setGroup(GroupPrincipal group) throws IOException {
        apply(AttributeChange.NONE.gid(Principals.gidOf(group)));
    }

    @Override
    public UserPrincipal getOwner() throws IOException {
        return readAttributes().owner();
    }

    @Override
    public void setOwner(UserPrincipal owner) throws IOException {
        apply(AttributeChange.NONE.uid(Principals.uidOf(owner)));
    }

    void apply(AttributeChange change) throws IOException {
        path.run((cairn, file) -> cairn.setAttributes(file, follow ? change : change.ofLink()));
    }
}
