package io.cairn.system.model;

import io.cairn.client.Access;
import io.cairn.client.AttributeChange;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnOutputStream;
import io.cairn.client.CairnPath;
import io.cairn.client.CreateOptions;
import io.cairn.client.FileStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;

/** A directory in Cairn, through one user's client. */
record CairnSubject(Cairn cairn, CairnPath root) implements Subject {
    @Override
    public Status stat(String path, boolean follow) throws IOException {
        FileStatus status = follow ? cairn.stat(at(path)) : cairn.statLink(at(path));
        char type = status.isDirectory() ? 'd' : status.isSymbolicLink() ? 'l' : '-';
        return new Status(type, status.mode(), status.uid(), status.gid(), status.size(), status.links());
    }

    @Override
    public long modifiedNanos(String path) throws IOException {
        return ChronoUnit.NANOS.between(Instant.EPOCH, cairn.stat(at(path)).modified());
    }

    @Override
    public List<String> list(String path) throws IOException {
        return cairn.list(at(path)).toList().stream()
                .map(entry -> entry.path().name())
                .toList();
    }

    @Override
    public String readLink(String path) throws IOException {
        FileStatus status = cairn.statLink(at(path));
        if (!status.isSymbolicLink()) {
            throw new Refusal("EINVAL");
        }
        return status.target();
    }

    @Override
    public byte[] read(String path, long position, int length) throws IOException {
        try (CairnFile file = cairn.open(at(path), Access.READ)) {
            byte[] bytes = new byte[length];
            return Arrays.copyOf(bytes, Math.max(0, file.read(ByteBuffer.wrap(bytes), position)));
        }
    }

    @Override
    public byte[] stream(String path, long position, int length) throws IOException {
        try (CairnInputStream in = cairn.read(at(path))) {
            in.seek(position);
            return in.readNBytes(length);
        }
    }

    @Override
    public void create(String path, int mode, byte[] content, boolean replace) throws IOException {
        CreateOptions options = (replace ? CreateOptions.DEFAULT.replacing() : CreateOptions.DEFAULT).mode(mode);
        try (CairnOutputStream out = cairn.create(at(path), options)) {
            int half = content.length / 2;
            out.write(content, 0, half);
            if (content.length % 4 == 1) {
                out.sync();
            }
            out.write(content, half, content.length - half);
        }
    }

    @Override
    public void write(String path, boolean create, long position, byte[] bytes) throws IOException {
        try (CairnFile file = cairn.open(at(path), create ? Access.CREATE : Access.WRITE)) {
            file.write(ByteBuffer.wrap(bytes), position);
        }
    }

    @Override
    public void truncate(String path, long size) throws IOException {
        cairn.truncate(at(path), size);
    }

    @Override
    public void makeDirectory(String path, int mode) throws IOException {
        cairn.createDirectory(at(path), mode);
    }

    @Override
    public void symlink(String path, String target) throws IOException {
        cairn.createSymbolicLink(at(path), target);
    }

    @Override
    public void link(String path, String existing) throws IOException {
        cairn.createLink(at(path), at(existing));
    }

    @Override
    public void rename(String from, String to, boolean replace) throws IOException {
        if (replace) {
            cairn.rename(at(from), at(to));
        } else {
            cairn.renameWithoutReplacing(at(from), at(to));
        }
    }

    @Override
    public void delete(String path) throws IOException {
        cairn.delete(at(path));
    }

    @Override
    public void chmod(String path, int mode) throws IOException {
        cairn.setAttributes(at(path), AttributeChange.NONE.mode(mode));
    }

    @Override
    public void chown(String path, int uid, int gid) throws IOException {
        cairn.setAttributes(at(path), AttributeChange.NONE.uid(uid).gid(gid));
    }

    @Override
    public void setTimes(String path, long nanos) throws IOException {
        Instant time = Instant.EPOCH.plusNanos(nanos);
        cairn.setAttributes(at(path), AttributeChange.NONE.accessed(time).modified(time));
    }

    private CairnPath at(String path) {
        return root.resolve(path);
    }
}
