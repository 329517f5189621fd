package io.cairn.system.model;

import java.io.IOException;
import java.util.List;

/** A file system under comparison, used by one user. Paths are relative to its test directory. */
interface Subject {
    /** A refusal, by the name of its errno. */
    final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        Refusal(String errno) {
            super(errno);
        }
    }

    /** What both systems must agree on. A directory's size and link count differ between local file systems. */
    record Status(char type, int mode, int uid, int gid, long size, int links) {
        public Status {
            size = type == 'd' ? 0 : size;
            links = type == 'd' ? 0 : links;
        }
    }

    Status stat(String path, boolean follow) throws IOException;

    long modifiedNanos(String path) throws IOException;

    List<String> list(String path) throws IOException;

    String readLink(String path) throws IOException;

    byte[] read(String path, long position, int length) throws IOException;

    /** As {@link #read}, through whatever the system has for reading in order. */
    default byte[] stream(String path, long position, int length) throws IOException {
        return read(path, position, length);
    }

    void create(String path, int mode, byte[] content, boolean replace) throws IOException;

    void write(String path, boolean create, long position, byte[] bytes) throws IOException;

    void truncate(String path, long size) throws IOException;

    void makeDirectory(String path, int mode) throws IOException;

    void symlink(String path, String target) throws IOException;

    void link(String path, String existing) throws IOException;

    void rename(String from, String to, boolean replace) throws IOException;

    void delete(String path) throws IOException;

    void chmod(String path, int mode) throws IOException;

    void chown(String path, int uid, int gid) throws IOException;

    void setTimes(String path, long nanos) throws IOException;
}
