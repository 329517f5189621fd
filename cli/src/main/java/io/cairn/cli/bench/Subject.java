package io.cairn.cli.bench;

import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A client of the file system being measured. Paths are absolute; any number of threads may call at once. */
public interface Subject extends Closeable {
    /** A new file, for one thread. Closing it syncs it. */
    interface Output extends Closeable {
        /** The caller may change the array once this returns. */
        void write(byte[] bytes) throws IOException;

        /** Returns once everything written is on the disks of all replicas. */
        void sync() throws IOException;
    }

    /** A file that one thread reads in order. */
    interface Input extends Closeable {
        /** Fills the array unless the file ends first, and gives the number of bytes read. */
        int read(byte[] bytes) throws IOException;
    }

    /** A file that one thread reads at any position. */
    interface RandomInput extends Closeable {
        /** Fills the array or fails. */
        void read(byte[] bytes, long position) throws IOException;
    }

    /** A client that can have many calls in flight from one thread. */
    interface Pipelined extends Subject {
        CompletableFuture<?> startCreate(String path);

        CompletableFuture<?> startStat(String path);
    }

    /** One of the writers that add to the end of a file, for one thread. */
    interface Appender extends Closeable {
        /** Gives the record's offset, once it is on the disks of all replicas. */
        long append(byte[] record) throws IOException;
    }

    /** A client that lets many append to one file at once. */
    interface Appending extends Subject {
        /** Creates the file if need be. */
        Appender appender(String path) throws IOException;
    }

    Output create(String path) throws IOException;

    Input read(String path) throws IOException;

    RandomInput open(String path) throws IOException;

    /** Asks the servers, not a cache, for a file's attributes, and gives its size. */
    long stat(String path) throws IOException;

    /** Fetches all names in a directory with their attributes, and gives their number. */
    int list(String directory) throws IOException;

    void createDirectory(String path) throws IOException;

    void rename(String from, String to) throws IOException;

    void delete(String path) throws IOException;
}
