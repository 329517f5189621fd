package io.cairn.storage.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.auth.ClusterKey;
import io.cairn.protocol.auth.Secret;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.map.Births;
import io.cairn.protocol.token.Tokens;
import io.cairn.protocol.wire.AppendRecords;
import io.cairn.protocol.wire.ChainMessage;
import io.cairn.protocol.wire.Content;
import io.cairn.protocol.wire.CopyObject;
import io.cairn.protocol.wire.CutObject;
import io.cairn.protocol.wire.DeleteObjects;
import io.cairn.protocol.wire.Identity;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Mutation;
import io.cairn.protocol.wire.ObjectName;
import io.cairn.protocol.wire.Permit;
import io.cairn.protocol.wire.ReadObject;
import io.cairn.protocol.wire.SharedRun;
import io.cairn.protocol.wire.StorageRequest;
import io.cairn.protocol.wire.Token;
import io.cairn.protocol.wire.WriteObject;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The file shows objects 0 and 1 of generation 0, up to byte 70,000, and writes generation 9. */
class DoorTest {
    private static final Identity ADA =
            Identity.newBuilder().setName("ada").setUid(1000).build();
    private static final long ID = 640;
    private static final int OBJECT_SIZE = 65_536;

    private long now;
    private final Secret key = ClusterKey.generate().secret();
    private final Tokens tokens = new Tokens(key, () -> now);
    private final Door door = new Door(tokens);

    DoorTest() {
        tokens.advance(10, true);
    }

    @Test
    void anObjectsNameIsNotEnough() {
        Token good = tokens.sign(ADA, reader());
        Token altered = good.toBuilder()
                .setPermit(writer().setEpoch(10).build().toByteString())
                .build();
        Token foreign = new Tokens(ClusterKey.generate().secret(), () -> now).sign(ADA, reader());

        assertThat(answer(ADA, good, read(ID, 0, 0, 0, 1))).isEqualTo("ok");
        assertThat(answer(ADA, Token.getDefaultInstance(), read(ID, 0, 0, 0, 1)))
                .isEqualTo("EACCES");
        assertThat(answer(ADA, altered, write(ID, 9, 3))).isEqualTo("EACCES");
        assertThat(answer(ADA, foreign, read(ID, 0, 0, 0, 1))).isEqualTo("EACCES");
        assertThat(answer(ADA.toBuilder().setCredential(2).build(), good, read(ID, 0, 0, 0, 1)))
                .isEqualTo("EACCES");
    }

    @Test
    void aReaderGetsWhatItsFileShowsAndNoOtherGeneration() {
        assertThat(answer(reader(), read(ID, 5, 9, 0, 100))).isEqualTo("ok");
        assertThat(answer(reader(), read(ID, 1, 0, 0, 70_000 - OBJECT_SIZE))).isEqualTo("ok");
        assertThat(answer(reader(), read(ID, 1, 0, 1, 70_000 - OBJECT_SIZE))).isEqualTo("EACCES");
        assertThat(answer(reader(), read(ID, 2, 0, 0, 1))).isEqualTo("EACCES");
        assertThat(answer(reader(), read(ID, 0, 8, 0, 1))).isEqualTo("EACCES");
        assertThat(answer(reader(), read(ID + 1, 0, 0, 0, 1))).isEqualTo("EACCES");
        assertThat(answer(reader(), write(ID, 9, 3))).isEqualTo("EACCES");
    }

    @Test
    void ofACodedObjectAReaderGetsTheVisiblePartOfTheShardsOfData() {
        Code code = new Code(2, 1);
        Permit.Builder permit = reader();
        permit.getContentBuilder()
                .getSharedBuilder(0)
                .setPool(code.pool())
                .setCopiedSize(2 * OBJECT_SIZE)
                .setSize(OBJECT_SIZE + 40_000);

        assertThat(answer(permit, read(ID, 1, 0, 0, 32_768).setDecodePool(code.poolAt(0))))
                .isEqualTo("ok");
        assertThat(answer(permit, read(ID, 1, 0, 0, 7_232).setDecodePool(code.poolAt(1))))
                .isEqualTo("ok");
        assertThat(answer(permit, read(ID, 1, 0, 0, 7_233).setDecodePool(code.poolAt(1))))
                .isEqualTo("EACCES");
        assertThat(answer(permit, read(ID, 1, 0, 0, 1).setDecodePool(code.poolAt(2))))
                .isEqualTo("EACCES");
    }

    @Test
    void aWriterChangesOnlyItsOwnGenerationInNoLaterEra() {
        assertThat(answer(writer(), write(ID, 9, 3))).isEqualTo("ok");
        assertThat(answer(writer(), write(ID, 0, 3))).isEqualTo("EACCES");
        assertThat(answer(writer(), write(ID, 9, 4))).isEqualTo("EACCES");
        assertThat(answer(writer(), write(ID, 9, -1))).isEqualTo("EACCES");
        assertThat(answer(
                        writer(),
                        mutation(Mutation.newBuilder()
                                .setCut(CutObject.newBuilder().setObject(name(ID, 0, 0))))))
                .isEqualTo("EACCES");
        assertThat(answer(
                        writer(),
                        mutation(Mutation.newBuilder()
                                .setAppend(AppendRecords.newBuilder().setObject(name(ID, 0, 0))))))
                .isEqualTo("EACCES");
        assertThat(answer(
                        writer(),
                        mutation(Mutation.newBuilder()
                                .setDelete(DeleteObjects.newBuilder().addObjects(name(ID, 0, 9))))))
                .isEqualTo("EPERM");
    }

    @Test
    void aCopyBringsInNothingThatIsHidden() {
        assertThat(answer(writer(), copy(0, 70_000 - OBJECT_SIZE))).isEqualTo("ok");
        assertThat(answer(writer(), copy(0, OBJECT_SIZE))).isEqualTo("EACCES");
        assertThat(answer(writer(), copy(8, 1))).isEqualTo("EACCES");
        assertThat(answer(writer(), copy(9, 1))).isEqualTo("EACCES");
    }

    @Test
    void aCopyFromAnotherPoolMustDescribeItsSourceAsTheFileHasIt() {
        StorageRequest.Builder request = copy(0, 1);
        Content.Builder source =
                request.getMutationBuilder().getCopyBuilder().getSourceBuilder().mergeFrom(writer().getContent());
        assertThat(answer(writer().setRead(false), request)).isEqualTo("ok");
        source.getSharedBuilder(0).setCopiedSize(1 << 20);
        assertThat(answer(writer(), request)).isEqualTo("EACCES");
    }

    @Test
    void whoMayOnlyWriteReadsOnlyAnOverflow() {
        assertThat(answer(writer().setRead(false), read(ID, 2, 9, OBJECT_SIZE, 10)))
                .isEqualTo("ok");
        assertThat(answer(writer().setRead(false), read(ID, 2, 9, OBJECT_SIZE - 1, 10)))
                .isEqualTo("EACCES");
    }

    @Test
    void aReservationCoversJustItsIds() {
        Permit.Builder reserved = Permit.newBuilder()
                .setContent(Content.newBuilder().setId(ID))
                .setReserved(64)
                .setSerial(1);

        assertThat(answer(reserved, write(ID + 63, 0, 0))).isEqualTo("ok");
        assertThat(answer(reserved, write(ID + 64, 0, 0))).isEqualTo("EACCES");
        assertThat(answer(reserved, write(ID - 1, 0, 0))).isEqualTo("EACCES");
        assertThat(answer(reserved, write(ID, 9, 0))).isEqualTo("EACCES");
    }

    @Test
    void onlyNodesAndAdministratorsNeedNoToken() {
        Token none = Token.getDefaultInstance();
        Identity administrator = Identity.newBuilder().setAdministrator(true).build();
        StorageRequest.Builder chain = StorageRequest.newBuilder().setChain(ChainMessage.getDefaultInstance());

        assertThat(answer(administrator, none, write(ID, 0, 0))).isEqualTo("ok");
        assertThat(answer(administrator, none, chain)).isEqualTo("EPERM");
        assertThat(answer(Identity.newBuilder().setNode(true).build(), none, chain))
                .isEqualTo("ok");
        assertThat(answer(ADA.toBuilder().setTrusted(true).build(), none, write(ID, 0, 0)))
                .isEqualTo("EACCES");
        assertThat(answer(ADA.toBuilder().setReadOnly(true).build(), none, write(ID, 0, 0)))
                .isEqualTo("EROFS");
    }

    @Test
    void aSnapshotVoidsEarlierWritersButNotReaders() {
        Token before = tokens.sign(ADA, writer().setSerial(700));
        assertThat(answer(ADA, before, write(ID, 9, 3))).isEqualTo("ok");

        tokens.voidWritesBefore(700);

        assertThat(answer(ADA, before, write(ID, 9, 3))).isEqualTo("STALE_TOKEN");
        assertThat(answer(ADA, before, read(ID, 0, 0, 0, 1))).isEqualTo("ok");
        assertThat(answer(writer().setSerial(701), write(ID, 9, 3))).isEqualTo("ok");
    }

    @Test
    void eachShardVoidsOnlyItsOwnTokens() {
        long second = 1L << Births.COUNTER_BITS;

        tokens.voidWritesBefore(second + 5);

        assertThat(answer(writer().setSerial(second + 5), write(ID, 9, 3))).isEqualTo("STALE_TOKEN");
        assertThat(answer(writer().setSerial(4), write(ID, 9, 3))).isEqualTo("ok");
    }

    @Test
    void aTokenExpiresSoonAfterItsEpochAndNotWhileTheManagerIsAway() {
        Token token = tokens.sign(ADA, reader());
        now += Duration.ofDays(3).toNanos();
        tokens.advance(11, true);
        now += Tokens.GRACE.toNanos() - 1;
        assertThat(answer(ADA, token, read(ID, 0, 0, 0, 1))).isEqualTo("ok");

        now += Tokens.GRACE.toNanos() + 1;

        assertThat(answer(ADA, token, read(ID, 0, 0, 0, 1))).isEqualTo("STALE_TOKEN");
        assertThat(answer(reader(), read(ID, 0, 0, 0, 1))).isEqualTo("ok");
    }

    @Test
    void aNodeThatHasRestartedHonoursNothingFromBefore() {
        Permit permit = Tokens.permitOf(tokens.sign(ADA, reader()));
        Tokens restarted = new Tokens(key, () -> now);
        restarted.advance(10, false);
        assertThat(Tokens.permitOf(restarted.sign(ADA, reader())).getEpoch()).isEqualTo(10);
        assertThat(restarted.isCurrent(permit, false)).isFalse();

        restarted.advance(11, true);

        assertThat(restarted.isCurrent(permit, false)).isFalse();
    }

    private static Permit.Builder reader() {
        return Permit.newBuilder()
                .setRead(true)
                .setContent(Content.newBuilder()
                        .setId(ID)
                        .setEra(3)
                        .setGeneration(9)
                        .setLayout(Layout.newBuilder().setObjectSize(OBJECT_SIZE))
                        .addShared(SharedRun.newBuilder().setEnd(2).setSize(70_000)));
    }

    private static Permit.Builder writer() {
        return reader().setWrite(true).setSerial(1);
    }

    private static ObjectName.Builder name(long content, long index, long generation) {
        return ObjectName.newBuilder().setContent(content).setIndex(index).setGeneration(generation);
    }

    private static StorageRequest.Builder read(long content, long index, long generation, int offset, int length) {
        return StorageRequest.newBuilder()
                .setRead(ReadObject.newBuilder()
                        .setObject(name(content, index, generation))
                        .setOffset(offset)
                        .setLength(length));
    }

    private static StorageRequest.Builder write(long content, long generation, long era) {
        return mutation(Mutation.newBuilder()
                .setWrite(WriteObject.newBuilder()
                        .setObject(name(content, 0, generation))
                        .setEra(era)));
    }

    private static StorageRequest.Builder copy(long from, int length) {
        return mutation(Mutation.newBuilder()
                .setCopy(CopyObject.newBuilder()
                        .setObject(name(ID, 1, 9))
                        .setFromGeneration(from)
                        .setLength(length)));
    }

    private static StorageRequest.Builder mutation(Mutation.Builder mutation) {
        return StorageRequest.newBuilder().setMutation(mutation);
    }

    private String answer(Permit.Builder permit, StorageRequest.Builder request) {
        return answer(ADA, tokens.sign(ADA, permit), request);
    }

    private String answer(Identity caller, Token token, StorageRequest.Builder request) {
        try {
            door.check(caller, request.setToken(token).build());
            return "ok";
        } catch (CairnException refusal) {
            return refusal.code().name();
        }
    }
}
