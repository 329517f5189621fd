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
            view = Futures.await(file.confirm());
        }
        content = view.content();
    }

    @Override
    public Content prepare(long position) throws IOException {
        Range object = Extent.objects(content.getLayout(), position, position + 1);
        if (!Ranges.contains(content.getGrantedList(), object.getStart())) {
            GrantObjects.Builder grant =
                    GrantObjects.newBuilder().setInode(file.inode).setObjects(object);
            adopt(change(MetadataRequest.newBuilder().setGrantObjects(grant)).getContent());
        }
        return content;
    }

    /**
     * Ends a run of writes with as little as readers need. An overwrite needs no commit, only the shard's word that no
     * delete or truncate came before it.
     *
     * @return whether the file's mtime has been set
     */
    public boolean settle(long start, long end) throws IOException {
        Range objects = Extent.objects(content.getLayout(), start, end);
        if (end > file.view().size()
                || !Ranges.covers(content.getWrittenList(), objects.getStart(), objects.getEnd())) {
            commit(start, end);
            return true;
        }
        adopt(Futures.await(file.confirm()).content());
        return false;
    }

    @Override
    public void commit(long start, long end) throws IOException {
        CommitWrites.Builder commit =
                CommitWrites.newBuilder().setInode(file.inode).setEra(content.getEra());
        if (start < end) {
            commit.setSize(end).addWritten(Extent.objects(content.getLayout(), start, end));
        }
        adopt(file.learn(change(MetadataRequest.newBuilder().setCommitWrites(commit)))
                .content());
    }

    @Override
    public void abandon() {
        // The bytes lie past the file's size, and go when the file does.
    }

    private void adopt(Content newer) throws CairnException {
        if (newer.getEra() != content.getEra()) {
            throw new CairnException(ErrorCode.STALE_ERA, "the file was truncated while it was being written");
        }
        content = newer;
    }

    private MetadataReply change(MetadataRequest.Builder request) throws IOException {
        return Futures.await(file.cluster.metadata().change(request));
    }
}
