package io.cairn.cli;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Rewrites picocli's classes in Java 8's format. Ahead-of-time caches leave out classes in Java 5's format, and loading
 * them would slow every command.
 */
final class JarUpgrade {
    private JarUpgrade() {}

    static void apply(Path picocli) throws IOException {
        ClassFile format = ClassFile.of(
                ClassFile.StackMapsOption.GENERATE_STACK_MAPS,
                ClassFile.ClassHierarchyResolverOption.of(
                        ClassHierarchyResolver.ofClassLoading(ClassLoader.getSystemClassLoader())));
        ClassTransform newVersion = (builder, element) -> builder.with(
                element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0) : element);
        // Rebuilding the code computes the stack maps that the newer format needs.
        ClassTransform upgrade = newVersion.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL));
        try (FileSystem jar = FileSystems.newFileSystem(picocli);
                Stream<Path> entries = Files.walk(jar.getPath("/picocli"))) {
            for (Path entry :
                    entries.filter(path -> path.toString().endsWith(".class")).toList()) {
                Files.write(entry, format.transformClass(format.parse(entry), upgrade));
            }
        }
    }
}
