package io.cairn.node.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Formats;
import io.cairn.protocol.wire.BackupPart;
import io.cairn.protocol.wire.BackupSummary;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.RowPage;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The format of a backup: {@code CairnBak}, a version of 4 bytes, and parts. Each part is its length, a {@link
 * BackupPart}, and the CRC32C of the whole file so far. The summary comes last, so a file that is cut short has none.
 */
public final class BackupFile {
    private static final byte[] MAGIC = "CairnBak".getBytes(UTF_8);
    private static final int FORMAT = 1;
    private static final int MAX_PART_BYTES = 16 << 20;

    /** Takes the pages of a file. Each has been verified, but the rest of the file has not. */
    public interface PageReceiver {
        void accept(RowPage page) throws IOException;
    }

    private final CRC32C checksum = new CRC32C();
    private final DataOutputStream out;

    /** Starts a file on a stream that the caller closes. */
    BackupFile(OutputStream target) throws IOException {
        out = new DataOutputStream(new CheckedOutputStream(target, checksum));
        out.write(MAGIC);
        out.writeInt(FORMAT);
    }

    void write(BackupPart.Builder part) throws IOException {
        byte[] bytes = part.build().toByteArray();
        out.writeInt(bytes.length);
        out.write(bytes);
        out.writeInt((int) checksum.getValue());
    }

    /** Reads a whole file. */
    public static BackupSummary read(Path file, PageReceiver receiver) throws IOException {
        CRC32C checksum = new CRC32C();
        try (DataInputStream in = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), checksum))) {
            if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
                throw unusable(file, "is not a backup of Cairn. Check the path");
            }
            Formats.require(file, in.readInt(), FORMAT);
            BackupPart part = readPart(file, in, checksum);
            for (; !part.hasSummary(); part = readPart(file, in, checksum)) {
                receiver.accept(part.getPage());
            }
            return part.getSummary();
        } catch (EOFException e) {
            throw unusable(file, "is cut short or damaged. Use another copy");
        }
    }

    private static BackupPart readPart(Path file, DataInputStream in, CRC32C checksum) throws IOException {
        int length = in.readInt();
        if (length >= 0 && length <= MAX_PART_BYTES) {
            byte[] bytes = in.readNBytes(length);
            int expected = (int) checksum.getValue();
            if (in.readInt() == expected) {
                return BackupPart.parseFrom(bytes);
            }
        }
        throw unusable(file, "is damaged. Use another copy");
    }

    private static CairnException unusable(Path file, String why) {
        return new CairnException(ErrorCode.EINVAL, file + " " + why + ".");
    }
}
