package dev.outrigger.store.dynamodb;

import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags;
import software.amazon.awssdk.enhanced.dynamodb.mapper.StaticTableSchema;

/**
 * The table's item. Its schema is static, because bean introspection adds several hundred milliseconds to a cold start.
 */
final class StateItem {
    static final String KEY = "cluster";
    static final String VERSION = "version";
    static final TableSchema<StateItem> SCHEMA = StaticTableSchema.builder(StateItem.class)
            .newItemSupplier(StateItem::new)
            .addAttribute(
                    String.class,
                    attribute -> attribute
                            .name(KEY)
                            .getter(item -> item.cluster)
                            .setter((item, value) -> item.cluster = value)
                            .tags(StaticAttributeTags.primaryPartitionKey()))
            .addAttribute(
                    String.class,
                    attribute -> attribute
                            .name(VERSION)
                            .getter(item -> item.version)
                            .setter((item, value) -> item.version = value))
            .addAttribute(
                    SdkBytes.class,
                    attribute -> attribute
                            .name("document")
                            .getter(item -> item.document)
                            .setter((item, value) -> item.document = value))
            .addAttribute(
                    Long.class,
                    attribute -> attribute
                            .name("expires")
                            .getter(item -> item.expires)
                            .setter((item, value) -> item.expires = value))
            .build();

    @Nullable
    String cluster;

    @Nullable
    String version;

    @Nullable
    SdkBytes document;

    /** In seconds since 1970, for a page of the history. */
    @Nullable
    Long expires;

    static StateItem of(String cluster, String version, SdkBytes document) {
        StateItem item = new StateItem();
        item.cluster = cluster;
        item.version = version;
        item.document = document;
        return item;
    }
}
