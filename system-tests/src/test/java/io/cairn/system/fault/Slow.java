package io.cairn.system.fault;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;

/** Left out of {@code mvn verify}, and run by {@code system-tests/faults scenarios}. */
@Tag("slow")
@Retention(RetentionPolicy.RUNTIME)
@interface Slow {}
