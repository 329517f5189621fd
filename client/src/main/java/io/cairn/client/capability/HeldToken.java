package io.cairn.client.capability;

import io.cairn.protocol.map.Births;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.Token;

/** A token that a client has for a file or for reserved content. */
public final class HeldToken {
    public final Token token;
    public final Permit permit;

    /** Storage has said so. It still shows the shard that the file is open. */
    public boolean expired;

    public HeldToken(Token token) {
        this.token = token;
        this.permit = Tokens.permitOf(token);
    }

    /** Replies overtake one another, and a second opening may get fewer rights than the first still has. */
    boolean supersedes(HeldToken earlier) {
        Permit old = earlier.permit;
        if (old.getSession() == 0) {
            return true;
        }
        if (Births.shardOf(permit.getSession()) != Births.shardOf(old.getSession())) {
            return permit.getSession() != 0 && permit.getVersion() >= old.getVersion();
        }
        if (permit.getSession() > old.getSession()) {
            return true;
        }
        return permit.getSession() == old.getSession()
                && permit.getVersion() >= old.getVersion()
                && (permit.getRead() || !old.getRead())
                && (permit.getWrite() || !old.getWrite());
    }
}
