package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.internal.Micros;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntConsumer;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes rows as a Parquet file in memory, with the types that pyarrow gives them, and without Hadoop. */
final class Parquet {
    private Parquet() {}

    /** Takes CPU time, and the first call loads many classes. */
    static byte[] encode(List<Column> columns, List<List<?>> rows) {
        var file = new MemoryFile();
        try (ParquetWriter<List<?>> writer = new Builder(file, columns)
                .withConf(new PlainParquetConfiguration())
                .withCodecFactory(new Gzip())
                .withCompressionCodec(CompressionCodecName.GZIP)
                .withDictionaryEncoding(false) // A dictionary of floats is larger than the floats.
                .withStatisticsEnabled(false)
                .build()) {
            for (List<?> row : rows) {
                writer.write(row);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file.bytes.toByteArray();
    }

    private static MessageType schema(List<Column> columns) {
        var fields = new StringJoiner(" ", "message schema { ", " }");
        for (Column column : columns) {
            String field = switch (column.type()) {
                case TEXT -> "binary %s (STRING);";
                case LONG -> "int64 %s;";
                case TIME -> "int64 %s (TIMESTAMP(MICROS,true));";
                case TEXTS -> "group %s (LIST) { repeated group list { optional binary element (STRING); } }";
                case VECTOR -> "group %s (LIST) { repeated group list { optional float element; } }";
            };
            fields.add("optional " + field.replace("%s", column.name()));
        }
        return MessageTypeParser.parseMessageType(fields.toString());
    }

    private static final class Builder extends ParquetWriter.Builder<List<?>, Builder> {
        private final List<Column> columns;

        Builder(OutputFile file, List<Column> columns) {
            super(file);
            this.columns = columns;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        protected WriteSupport<List<?>> getWriteSupport(ParquetConfiguration unused) {
            return new RowWriter(columns);
        }

        @Override
        @SuppressWarnings("deprecation") // Abstract, and never called.
        protected WriteSupport<List<?>> getWriteSupport(Configuration unused) {
            return new RowWriter(columns);
        }
    }

    private static final class RowWriter extends WriteSupport<List<?>> {
        private final List<Column> columns;

        @SuppressWarnings("NullAway.Init") // Parquet calls prepareForWrite first.
        private RecordConsumer out;

        RowWriter(List<Column> columns) {
            this.columns = columns;
        }

        @Override
        public WriteContext init(ParquetConfiguration unused) {
            return new WriteContext(schema(columns), Map.of());
        }

        @Override
        @SuppressWarnings("deprecation") // Abstract, and never called.
        public WriteContext init(Configuration unused) {
            return new WriteContext(schema(columns), Map.of());
        }

        @Override
        public void prepareForWrite(RecordConsumer out) {
            this.out = out;
        }

        @Override
        public void write(List<?> row) {
            out.startMessage();
            for (int i = 0; i < columns.size(); i++) {
                Object value = row.get(i);
                if (value != null) {
                    out.startField(columns.get(i).name(), i);
                    value(value);
                    out.endField(columns.get(i).name(), i);
                }
            }
            out.endMessage();
        }

        private void value(Object value) {
            if (value instanceof String text) {
                out.addBinary(Binary.fromString(text));
            } else if (value instanceof Instant time) {
                out.addLong(Micros.of(time));
            } else if (value instanceof float[] vector) {
                list(vector.length, i -> out.addFloat(vector[i]));
            } else if (value instanceof List<?> items) {
                list(items.size(), i -> value(items.get(i)));
            } else {
                out.addLong((Long) value);
            }
        }

        private void list(int size, IntConsumer element) {
            out.startGroup();
            if (size > 0) {
                out.startField("list", 0);
                for (int i = 0; i < size; i++) {
                    out.startGroup();
                    out.startField("element", 0);
                    element.accept(i);
                    out.endField("element", 0);
                    out.endGroup();
                }
                out.endField("list", 0);
            }
            out.endGroup();
        }
    }

    private static final class MemoryFile extends PositionOutputStream implements OutputFile {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        @Override
        public long getPos() {
            return bytes.size();
        }

        @Override
        public void write(int b) {
            bytes.write(b);
        }

        @Override
        public void write(byte[] b, int offset, int length) {
            bytes.write(b, offset, length);
        }

        @Override
        public PositionOutputStream create(long blockSizeHint) {
            return this;
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSizeHint) {
            return this;
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }

    /** Parquet's own codecs need Hadoop, even the one that does not compress. */
    private static final class Gzip implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput page) throws IOException {
            var packed = new ByteArrayOutputStream();
            try (var gzip = new GZIPOutputStream(packed, 1 << 16)) {
                page.writeAllTo(gzip);
            }
            return BytesInput.from(packed.toByteArray());
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.GZIP;
        }

        @Override
        public BytesInputCompressor getCompressor(CompressionCodecName codec) {
            return this;
        }

        @Override
        public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
            throw new UnsupportedOperationException("Nothing reads Parquet");
        }

        @Override
        public void release() {}
    }
}
