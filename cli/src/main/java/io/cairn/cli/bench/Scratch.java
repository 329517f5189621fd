package io.cairn.cli.bench;

import java.io.IOException;

/** Hands out new directories under one that the benchmark has to itself. */
final class Scratch {
    private final Subject subject;
    private final String root;
    private int directories;

    Scratch(Subject subject, String root) {
        this.subject = subject;
        this.root = root;
    }

    /** Gives the directory's path with a slash at its end, ready for a name. */
    String newDirectory() throws IOException {
        String path = root + "/" + directories++;
        subject.createDirectory(path);
        return path + "/";
    }

    /** Refuses a wrong answer, which must not pass for a fast one. */
    static void expect(long expected, long found, String what, String path) throws IOException {
        if (found != expected) {
            throw new IOException(path + " has " + found + " " + what + ", but " + expected + " were written");
        }
    }
}
