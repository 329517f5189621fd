package io.cairn.system;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.cairn.client.Cairn;
import io.cairn.protocol.CairnException;
import java.io.DataInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The module rules of docs/architecture.md. */
class ArchitectureTest {
    private static final int JAVA_17 = 61;
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("io.cairn");

    @Test
    void modulesDependOneWayAndTheRolesNeverOnEachOther() {
        var modules = layeredArchitecture().consideringOnlyDependenciesInLayers();
        for (String name : "protocol client consensus manager metadata storage node mount cli".split(" ", -1)) {
            modules = modules.layer(name).definedBy("io.cairn." + name + "..");
        }
        modules.whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("consensus")
                .mayNotAccessAnyLayer()
                .whereLayer("client")
                .mayOnlyAccessLayers("protocol")
                .whereLayer("storage")
                .mayOnlyAccessLayers("protocol")
                .whereLayer("manager")
                .mayOnlyAccessLayers("protocol", "consensus")
                .whereLayer("metadata")
                .mayOnlyAccessLayers("protocol", "consensus")
                .whereLayer("node")
                .mayOnlyBeAccessedByLayers("cli")
                .whereLayer("mount")
                .mayOnlyAccessLayers("protocol", "client")
                .whereLayer("cli")
                .mayOnlyAccessLayers("protocol", "client", "node", "mount")
                .check(CODE);
    }

    @Test
    void theFuseProtocolKnowsNothingOfCairn() {
        noClasses()
                .that()
                .resideInAPackage("io.cairn.mount.fuse")
                .should()
                .dependOnClassesThat(resideInAPackage("io.cairn..").and(resideOutsideOfPackage("io.cairn.mount.fuse")))
                .check(CODE);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.cairn.(**)").should().beFreeOfCycles().check(CODE);
    }

    @ParameterizedTest
    @CsvSource({
        "org.apache.ratis.., io.cairn.consensus..",
        "org.rocksdb.., io.cairn.consensus.. io.cairn.storage.store.. io.cairn.node",
        "io.netty.channel.epoll.., io.cairn.protocol.transport",
        "picocli.., io.cairn.cli.."
    })
    void aLibraryStaysWhereItBelongs(String library, String homes) {
        noClasses()
                .that()
                .resideOutsideOfPackages(homes.split(" ", -1))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(CODE);
    }

    @Test
    void theCommandUsesOnlyTheClientsPublicApi() {
        noClasses()
                .that()
                .resideInAPackage("io.cairn.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.cairn.client.cluster", "io.cairn.client.file")
                .check(CODE);
    }

    @ParameterizedTest
    @ValueSource(classes = {Cairn.class, CairnException.class})
    void theClientRunsOnJava17(Class<?> type) throws IOException {
        try (DataInputStream in = new DataInputStream(type.getResourceAsStream(type.getSimpleName() + ".class"))) {
            in.skipNBytes(6);
            assertThat(in.readUnsignedShort()).isEqualTo(JAVA_17);
        }
    }
}
