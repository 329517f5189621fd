package io.cairn.metadata.session;

import io.cairn.consensus.Reader;
import io.cairn.metadata.access.Reach;
import io.cairn.metadata.capability.Claims;
import io.cairn.metadata.state.Ids;
import io.cairn.metadata.state.Inode;
import io.cairn.metadata.state.Refusal;
import io.cairn.metadata.state.Tree;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.Claim;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Range;

/** Gives one request's caller the tokens that storage asks for, and takes one back as proof that a file is open. */
public final class Issuer {
    private final Tokens tokens;
    private final Reader reader;
    private final Ids ids;
    private final Request request;
    private final long session;
    private final Reach reach;

    /** @param session one that is the caller's, or 0 */
    public Issuer(Tokens tokens, Reader reader, Ids ids, Request request, long session) {
        this.tokens = tokens;
        this.reader = reader;
        this.ids = ids;
        this.request = request;
        this.session = session;
        this.reach = new Reach(new Tree(reader), request.caller(), this::proof);
    }

    public Reach reach() {
        return reach;
    }

    /** Adds a token to a reply that has a file's content, if the caller may read or write that. */
    public MetadataReply.Builder withToken(MetadataReply.Builder reply) throws Refusal {
        if (!needsTokens() || !reply.hasAttributes() || !reply.hasContent()) {
            return reply;
        }
        Inode file = new Tree(reader).referenced(reply.getAttributes().getInode());
        boolean claimed = Claims.of(file, session) != Claim.CLAIM_NONE;
        Permit.Builder permit = Permit.newBuilder()
                .setContent(reply.getContent().toBuilder()
                        .clearWritten()
                        .clearGranted()
                        .clearCutAt())
                .setRead(reach.mayRead(file))
                .setWrite(claimed || (!file.attributes().getReadOnly() && reach.mayWrite(file)))
                .setInode(file.number())
                .setSession(session)
                .setVersion(file.attributes().getVersion());
        // A snapshot waits for claims and truncates. Without either, one may have frozen what is still called own here.
        if (claimed || (permit.getWrite() && reply.getContent().hasCutAt())) {
            permit.setSerial(ids.peek(reader));
        }
        return permit.getRead() || permit.getWrite() ? reply.setToken(tokens.sign(request.identity(), permit)) : reply;
    }

    /** Begins a reply with a token for ids that the session has reserved. */
    public MetadataReply.Builder forReserved(Range reserved) {
        MetadataReply.Builder reply = MetadataReply.newBuilder();
        if (!needsTokens()) {
            return reply;
        }
        Permit.Builder permit = Permit.newBuilder()
                .setContent(Content.newBuilder().setId(reserved.getStart()))
                .setReserved((int) (reserved.getEnd() - reserved.getStart()))
                .setRead(true)
                .setWrite(true)
                .setSerial(ids.peek(reader));
        return reply.setToken(tokens.sign(request.identity(), permit));
    }

    private boolean needsTokens() {
        return !Audience.ADMINISTRATORS.includes(request.identity());
    }

    /** A link or a snapshot would outlast the session, so an open file is not enough for those. */
    private Permit proof() {
        MetadataRequest message = request.message();
        Permit permit = message.hasOpened() && !message.hasMakeLink() && !message.hasMakeSnapshot()
                ? tokens.verify(request.identity(), message.getOpened())
                : null;
        return permit != null && Sessions.isOpen(reader, permit.getSession()) ? permit : Permit.getDefaultInstance();
    }
}
