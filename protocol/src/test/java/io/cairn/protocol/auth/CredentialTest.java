package io.cairn.protocol.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.cairn.protocol.wire.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CredentialTest {
    private final Credential issued = ClusterKey.generate()
            .issue(
                    Identity.newBuilder().setName("alice").build(),
                    List.of(Addresses.parse("localhost:7400"), Addresses.parse("[::1]:7401")));
    private Path file;

    @BeforeEach
    void save(@TempDir Path directory) throws IOException {
        file = directory.resolve("credential");
        issued.save(file);
    }

    @Test
    void onlyItsOwnerCanReadIt() throws IOException {
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void itSurvivesAnEditorThatAddsSpacesAndCarriageReturns() throws IOException {
        Files.writeString(file, Files.readString(file).replace("\n", " \r\n"));
        Credential loaded = Credential.load(file);
        assertThat(loaded.nodes()).isEqualTo(issued.nodes());
        assertThat(loaded.identity()).isEqualTo(issued.identity());
        assertThat(loaded.secret().sign(ByteString.EMPTY))
                .isEqualTo(issued.secret().sign(ByteString.EMPTY));
    }

    @Test
    void anUnknownFormatAndAnotherKindOfFileAreRefusedByName() throws IOException {
        Files.writeString(file, Files.readString(file).replace("format=1", "format=7"));
        assertThatThrownBy(() -> Credential.load(file)).hasMessageContainingAll(file.toString(), "has format 7");
        Files.write(file, new byte[] {0, -1, 2});
        assertThatThrownBy(() -> Credential.load(file)).hasMessageContaining("not a usable credential");
    }
}
