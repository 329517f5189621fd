package io.cairn.hadoop;

import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractFSContract;

/** What Cairn promises to Hadoop's tests. The options are in {@code contract/cairn.xml}. */
final class CairnContract extends AbstractFSContract {
    CairnContract() {
        super(SharedCluster.configuration());
    }

    @Override
    public FileSystem getTestFileSystem() throws IOException {
        return SharedCluster.files();
    }

    @Override
    public String getScheme() {
        return "cairn";
    }

    @Override
    public Path getTestPath() {
        return new Path("/test");
    }
}
