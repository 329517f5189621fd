package io.cairn.storage.chain;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Checksums;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.layout.ObjectId;
import io.cairn.protocol.map.GroupId;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Failure;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.RequestId;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.WriteObject;
import io.cairn.storage.store.ObjectStore;
import io.netty.buffer.ByteBuf;

/** Refuses client requests that are wrong in themselves, whatever state the group is in. */
final class Validation {
    static final Failure GARBLED = Failure.newBuilder()
            .setCode(ErrorCode.BAD_CHECKSUM)
            .setMessage("the bytes do not match their checksums. Nothing was written.")
            .build();

    private static final int MAX_DELETES = 4096;

    private Validation() {}

    static void check(StorageRequest message, ByteBuf payload) throws CairnException {
        GroupId group = GroupId.decode(message.getGroup());
        require(
                message.getMutation().hasWrite() || message.getMutation().hasAppend() || !payload.isReadable(),
                "only a write or an append may carry bytes");
        if (message.hasRead() || message.hasCheck()) {
            ReadObject read = message.hasRead() ? message.getRead() : message.getCheck();
            checkObject(group, read.getObject());
            checkRange(read.getOffset(), read.getLength());
        } else {
            require(message.hasMutation(), "the request names no operation that this node knows");
            checkMutation(group, message.getMutation(), payload);
            require(
                    Long.compareUnsigned(message.getMutation().getFirstEpoch(), message.getEpoch()) <= 0,
                    "a mutation's first epoch cannot be later than its sender's epoch");
        }
    }

    private static void checkMutation(GroupId group, Mutation mutation, ByteBuf payload) throws CairnException {
        RequestId id = mutation.getId();
        require(
                id.getSequence() > 0 && id.getConfirmedBelow() >= 0 && id.getConfirmedBelow() <= id.getSequence(),
                "a mutation needs a sequence from 1 that its client has not confirmed");
        switch (mutation.getChangeCase()) {
            case WRITE -> checkWrite(group, mutation.getWrite(), payload);
            case APPEND -> checkAppend(group, mutation.getAppend(), payload.readableBytes());
            case COPY -> {
                checkObject(group, mutation.getCopy().getObject());
                checkRange(mutation.getCopy().getLength(), 0);
            }
            case CUT -> checkObject(group, mutation.getCut().getObject());
            case DELETE -> {
                require(
                        mutation.getDelete().getObjectsCount() <= MAX_DELETES,
                        "one request may delete at most " + MAX_DELETES + " objects");
                for (ObjectName object : mutation.getDelete().getObjectsList()) {
                    checkObject(group, object);
                }
            }
            case CHANGE_NOT_SET -> require(false, "the mutation names no change that this node knows");
        }
    }

    private static void checkWrite(GroupId group, WriteObject write, ByteBuf payload) throws CairnException {
        checkObject(group, write.getObject());
        checkRange(write.getOffset(), payload.readableBytes());
        if (!Checksums.match(write.getChecksums(), write.getOffset(), payload)) {
            throw new CairnException(GARBLED);
        }
    }

    /** The checksums are left to the {@link Head}. */
    private static void checkAppend(GroupId group, AppendRecords append, int payloadBytes) throws CairnException {
        checkObject(group, append.getObject());
        checkRange(0, payloadBytes);
        checkRange(append.getLeastOffset(), 0);
        require(
                append.getObjectSize() > 0 && append.getObjectSize() <= Layouts.MAX_OBJECT_SIZE,
                "an append needs an object size from 1 to " + Layouts.MAX_OBJECT_SIZE + " bytes");
        int longest = Layouts.maxRecordBytes(append.getObjectSize());
        long total = 0;
        for (int i = 0; i < append.getLengthsCount(); i++) {
            long length = Integer.toUnsignedLong(append.getLengths(i));
            require(length > 0, "a record cannot be empty");
            if (length > longest) {
                throw new CairnException(ErrorCode.EFBIG, "a record may have at most " + longest + " bytes");
            }
            total += length;
        }
        require(total == payloadBytes, "the lengths of the records do not add up to that of the payload");
    }

    private static void checkObject(GroupId group, ObjectName name) throws CairnException {
        ObjectId object = Names.id(group, name);
        if (!group.holds(object)) {
            throw new CairnException(ErrorCode.EINVAL, "object " + object + " does not belong to group " + group);
        }
    }

    private static void checkRange(int offset, int length) throws CairnException {
        require(
                length >= 0 && length <= Limits.TRANSFER_BYTES,
                "one read or write may cover at most " + Limits.TRANSFER_BYTES + " bytes");
        if (Integer.toUnsignedLong(offset) + length > ObjectStore.MAX_OBJECT_LENGTH) {
            throw new CairnException(
                    ErrorCode.EFBIG, "an object may have at most " + ObjectStore.MAX_OBJECT_LENGTH + " bytes");
        }
    }

    private static void require(boolean condition, String otherwise) throws CairnException {
        if (!condition) {
            throw new CairnException(ErrorCode.EINVAL, otherwise);
        }
    }
}
