package io.cairn.storage.access;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.Audience;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.token.Permits;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** Decides who may ask what of one disk. It belongs to the disk's thread. */
public final class Door {
    private static final int MAX_KNOWN_BYTES = 1 << 20;

    private record Shown(Identity holder, Token token) {}

    private final Tokens tokens;

    /** Tokens whose signatures have been checked, the least recently shown first. */
    private final SequencedMap<Shown, Permit> known = new LinkedHashMap<>(16, 0.75f, true);

    private int knownBytes;

    public Door(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Gives the offset in the object from which the answer to a read must show nothing. */
    public long check(Identity caller, StorageRequest request) throws CairnException {
        audienceOf(request).require(caller);
        if (Audience.ADMINISTRATORS.includes(caller)) {
            return Long.MAX_VALUE;
        }
        Permit permit = permitOf(new Shown(caller, request.getToken()));
        if (!covers(permit, request)) {
            throw new CairnException(ErrorCode.EACCES, "permission denied (the token does not cover this request)");
        }
        if (!tokens.isCurrent(permit, request.hasMutation())) {
            throw new CairnException(ErrorCode.STALE_TOKEN, "the token has expired");
        }
        return request.hasRead()
                ? Permits.visibleEnd(permit, poolOf(request), request.getRead().getObject())
                : Long.MAX_VALUE;
    }

    private static Audience audienceOf(StorageRequest request) {
        return switch (request.getOperationCase()) {
            case READ, CHECK -> Audience.USERS;
            case MUTATION -> request.getMutation().hasDelete() ? Audience.ADMINISTRATORS : Audience.WRITERS;
            case CHAIN -> Audience.NODES;
            case OPERATION_NOT_SET -> Audience.ADMINISTRATORS;
        };
    }

    private static boolean covers(Permit permit, StorageRequest request) {

        return request.hasMutation()
                ? Permits.coverMutation(permit, request.getMutation())
                : Permits.coverRead(
                        permit, poolOf(request), request.hasCheck() ? request.getCheck() : request.getRead());
    }

    private static int poolOf(StorageRequest request) {
        return request.hasRead() && request.getDecodePool() != 0
                ? request.getDecodePool()
                : GroupId.decode(request.getGroup()).pool();
    }

    private Permit permitOf(Shown shown) throws CairnException {
        Permit permit = known.get(shown);
        if (permit != null) {
            return permit;
        }
        permit = tokens.verify(shown.holder(), shown.token());
        if (permit == null) {
            throw new CairnException(
                    ErrorCode.EACCES, "permission denied (the request has no token that was given to this credential)");
        }
        known.put(shown, permit);
        knownBytes += shown.token().getSerializedSize();
        while (knownBytes > MAX_KNOWN_BYTES) {
            knownBytes -= known.pollFirstEntry().getKey().token().getSerializedSize();
        }
        return permit;
    }
}
