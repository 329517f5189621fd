package io.cairn.storage.store.disk;

import com.google.protobuf.ByteString;
import io.cairn.storage.store.ObjectChange;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Turns a copy into plain changes. Blocks go with their stored checksums, so nothing is verified or hidden. */
final class ObjectCopy {
    private final ObjectChange.Copy copy;
    private final Contents contents;
    private final ObjectEntry source;
    private final BlockTable table;

    private ObjectCopy(ObjectChange.Copy copy, Contents contents, ObjectEntry source) {
        this.copy = copy;
        this.contents = contents;
        this.source = source;
        this.table = new BlockTable(contents, copy.source(), source.extent());
    }

    /** This waits for the disk if the source is cold. */
    static List<ObjectChange> steps(ObjectChange.Copy copy, Contents contents) throws IOException {
        ObjectEntry source = ObjectEntry.find(contents, copy.source());
        if (source == null) {
            throw new IOException("the index has lost track of object " + copy.source());
        }
        List<ObjectChange> steps = new ObjectCopy(copy, contents, source).writes();
        steps.add(new ObjectChange.Truncate(copy.object(), copy.offset() + copy.length(), copy.stamp()));
        return steps;
    }

    private List<ObjectChange> writes() throws IOException {
        List<ObjectChange> writes = new ArrayList<>();
        int last = Blocks.covering(
                Math.min(copy.offset() + copy.length(), source.stat().length()));
        int first = Blocks.containing(copy.offset());
        while (first < last) {
            int end = first;
            while (end < last && table.isStored(end)) {
                end++;
            }
            if (end > first) {
                writes.add(write(first, end));
            }
            first = end + 1;
        }
        return writes;
    }

    private ObjectChange write(int first, int end) throws IOException {
        byte[] bytes = new byte[(int) (Math.min(Blocks.start(end), source.stat().length()) - Blocks.start(first))];
        BlockAddress start = source.extent().address(first);
        contents.file(start.file()).read(start.position(), ByteBuffer.wrap(bytes));
        ByteBuffer checksums = ByteBuffer.allocate((end - first) * Integer.BYTES);
        for (int block = first; block < end; block++) {
            checksums.putInt(table.checksum(block));
            byte[] staged = contents.stagedBlock(source.extent().address(block));
            if (staged != null) {
                System.arraycopy(staged, 0, bytes, (int) Blocks.start(block - first), staged.length);
            }
        }
        return new ObjectChange.Write(
                copy.object(),
                Blocks.start(first),
                Unpooled.wrappedBuffer(bytes),
                ByteString.copyFrom(checksums.flip()),
                copy.stamp());
    }
}
