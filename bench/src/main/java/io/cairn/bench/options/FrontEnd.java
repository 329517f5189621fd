package io.cairn.bench.options;

/** An interface of Cairn that is built on its Java API. */
public enum FrontEnd {
    HADOOP,
    NIO
}
