package io.cairn.system.fault.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.CairnPath;
import io.cairn.protocol.CairnException;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.system.MountProcess;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Uses a mount through other programs. With a file open on it, this process could not start those that end a fault.
 * What a call has changed is durable when it returns.
 */
record MountedFiles(MountProcess mount) {
    byte[] read(CairnPath path) throws IOException {
        return run("exec cat \"$0\"", path, new byte[0]);
    }

    void replace(CairnPath path, byte[] bytes) throws IOException {
        run(
                "dd of=\"$0.$$\" bs=1M conv=fsync status=none && exec mv -T \"$0.$$\" \"$0\"; rm -f \"$0.$$\"; false",
                path,
                bytes);
    }

    void append(CairnPath path, byte[] record) throws IOException {
        run("exec dd of=\"$0\" bs=64K iflag=fullblock oflag=append conv=notrunc,fsync status=none", path, record);
    }

    private byte[] run(String script, CairnPath path, byte[] input) throws IOException {
        // The rest of the input is taken in any case, so that a refusal does not show as a broken pipe.
        ProcessBuilder builder = new ProcessBuilder(
                "sh", "-c", "(" + script + ") || { cat > /dev/null; false; }", mount.root() + path.toString());
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        try (OutputStream in = process.getOutputStream()) {
            in.write(input);
        }
        byte[] output = process.getInputStream().readAllBytes();
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw errors.contains("No space left")
                    ? new CairnException(ErrorCode.ENOSPC, errors)
                    : new IOException("through the mount: " + errors);
        }
        return output;
    }
}
