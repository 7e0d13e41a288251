export const outages = `
ALTER TABLE turns ADD COLUMN transient_retries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN earlier_retries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN fallbacks TEXT NOT NULL DEFAULT '[]';
ALTER TABLE turns ADD COLUMN waits_for TEXT;
UPDATE turns SET waits_for = 'limit' WHERE not_before IS NOT NULL;

ALTER TABLE agents ADD COLUMN successor_id TEXT;
CREATE INDEX predecessors ON agents (successor_id) WHERE successor_id IS NOT NULL;

CREATE TABLE quotas (
  id TEXT PRIMARY KEY,
  provider TEXT NOT NULL,
  windows TEXT NOT NULL,
  limits TEXT NOT NULL,
  limited_until INTEGER NOT NULL,
  seen_at INTEGER NOT NULL
) STRICT;

ALTER TABLE inputs ADD COLUMN with_images INTEGER NOT NULL DEFAULT 0;
CREATE TABLE images (id TEXT PRIMARY KEY, media_type TEXT NOT NULL, base64 TEXT NOT NULL) STRICT;
CREATE TABLE turn_images (turn_id INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE, image_id TEXT NOT NULL) STRICT;
CREATE INDEX images_by_turn ON turn_images (turn_id);
CREATE INDEX turns_by_image ON turn_images (image_id);
CREATE TRIGGER unused_images_go AFTER DELETE ON turn_images
BEGIN DELETE FROM images WHERE id = OLD.image_id AND NOT EXISTS (SELECT 1 FROM turn_images WHERE image_id = OLD.image_id); END;
`;
