package io.cairn.cli.bench;

import java.time.Duration;

/**
 * How much data the workloads use.
 *
 * @param bytes the size of a streamed file
 * @param files the entries of the directory for stat and list; a tenth as many small files are read
 * @param pipelinedFiles the files that pipelined stat chooses from
 * @param patience how long a streamed file may take to write; after that it is left shorter
 */
public record Scale(long bytes, int files, int pipelinedFiles, Duration patience) {
    public Scale {
        if (bytes < Contents.BLOCK) {
            throw new IllegalArgumentException("the size must be at least 1 MiB");
        }
        if (files < 1 || pipelinedFiles < 1) {
            throw new IllegalArgumentException("the number of files must be at least 1");
        }
    }
}
