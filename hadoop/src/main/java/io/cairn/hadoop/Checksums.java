package io.cairn.hadoop;

import io.cairn.client.Cairn;
import io.cairn.client.CairnInputStream;
import io.cairn.client.CairnPath;
import java.io.IOException;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.util.DataChecksum;

/** HDFS's {@code COMPOSITE_CRC}, which is the CRC32C of a file's bytes whatever its blocks are. It reads them all. */
final class Checksums {
    private static final int BUFFER_BYTES = 1 << 20;

    /** HDFS's default. The sum does not depend on it, but DistCp hands it on when it copies to HDFS. */
    private static final int BYTES_PER_CRC = 512;

    private Checksums() {}

    /** Of the first {@code length} bytes, or of all if there are fewer. */
    static FileChecksum of(Cairn cairn, CairnPath path, long length) throws IOException {
        if (length < 0) {
            throw new IllegalArgumentException("the length must not be negative");
        }
        CRC32C sum = new CRC32C();
        try (CairnInputStream in = cairn.read(path)) {
            byte[] buffer = new byte[(int) Math.min(in.status().size() + 1, BUFFER_BYTES)];
            for (int count = 0; count >= 0; ) {
                sum.update(buffer, 0, count);
                long left = length - in.position();
                count = left == 0 ? -1 : in.read(buffer, 0, (int) Math.min(left, buffer.length));
            }
        }
        return new CompositeCrcFileChecksum((int) sum.getValue(), DataChecksum.Type.CRC32C, BYTES_PER_CRC);
    }
}
