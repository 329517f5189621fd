package io.cairn.client.file;

import io.cairn.client.cluster.Futures;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Extent;
import io.cairn.protocol.layout.Ranges;
import io.cairn.protocol.wire.CommitWrites;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.GrantObjects;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Range;
import java.io.IOException;

/** Writes to a file that exists. They belong to one era: a truncate in between fails them with {@code STALE_ERA}. */
public final class InPlace implements Destination {
    private final OpenFile file;
    private Content content;

    public InPlace(OpenFile file) throws IOException {
        this.file = file;
        OpenFile.View view = file.view();
        while (view.content().hasCutAt()) {
            Futures.await(ContentObjects.finishTruncate(file.cluster, file.inode, view.content()));
            view = Futures.await(file.refresh());
        }
        content = view.content();
    }

    @Override
    public Content prepare(long position) throws IOException {
        Range object = Extent.objects(content.getLayout(), position, position + 1);
        if (!Ranges.contains(content.getGrantedList(), object.getStart())) {
            Content granted = change(MetadataRequest.newBuilder()
                            .setGrantObjects(GrantObjects.newBuilder()
                                    .setInode(file.inode)
                                    .setObjects(object)))
                    .getContent();
            if (granted.getEra() != content.getEra()) {
                throw new CairnException(ErrorCode.STALE_ERA, "the file was truncated while it was being written");
            }
            content = granted;
        }
        return content;
    }

    /** Whether readers will find these bytes only after a commit. Otherwise a commit just sets the file's mtime. */
    public boolean needsCommit(long start, long end) {
        OpenFile.View view = file.view();
        Range objects = Extent.objects(content.getLayout(), start, end);
        return view.content().getEra() != content.getEra()
                || end > view.size()
                || !Ranges.covers(view.content().getWrittenList(), objects.getStart(), objects.getEnd());
    }

    @Override
    public void commit(long start, long end) throws IOException {
        CommitWrites.Builder commit =
                CommitWrites.newBuilder().setInode(file.inode).setEra(content.getEra());
        if (start < end) {
            commit.setSize(end).addWritten(Extent.objects(content.getLayout(), start, end));
        }
        file.learn(change(MetadataRequest.newBuilder().setCommitWrites(commit)));
    }

    @Override
    public void abandon() {
        // The bytes lie past the file's size, and go when the file does.
    }

    private MetadataReply change(MetadataRequest.Builder request) throws IOException {
        return Futures.await(file.cluster.metadata().change(request));
    }
}
