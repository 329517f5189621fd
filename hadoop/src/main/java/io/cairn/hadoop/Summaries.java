package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.protocol.Defaults;
import java.io.IOException;
import org.apache.hadoop.fs.ContentSummary;

/** How much a tree holds. */
final class Summaries {
    private long bytes;
    private long files;
    private long directories;

    private Summaries() {}

    static ContentSummary of(Cairn cairn, CairnPath path) throws IOException {
        Summaries sum = new Summaries();
        cairn.walk(path, entry -> {
            sum.bytes += entry.status().size();
            sum.files += entry.status().isDirectory() ? 0 : 1;
            sum.directories += entry.status().isDirectory() ? 1 : 0;
        });
        return new ContentSummary.Builder()
                .length(sum.bytes)
                .fileCount(sum.files)
                .directoryCount(sum.directories)
                .spaceConsumed(sum.bytes * Defaults.REPLICAS)
                .build();
    }
}
