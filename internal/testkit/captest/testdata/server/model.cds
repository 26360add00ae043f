// The page size is small, so that every larger read has to follow links.
@path: 'shop'
@cds.query.limit: { default: 20, max: 20 }
service Shop {

  // The server assigns the key.
  entity Orders {
    key ID        : UUID;
        LegacyID  : String(20);
        Customer  : String(60) @mandatory;
        Note      : String(80);
        Priority  : Integer @assert.range: [0, 9];
        Serial    : Int64;
        Total     : Decimal(15, 2);
        Urgent    : Boolean;
        OrderDate : Date;
        CutOff    : Time;
        PlacedAt  : Timestamp;
        Token     : UUID;
        Seal      : Binary(16);
        Status    : String(10) default 'new' @readonly;
        ChangedAt : Timestamp @cds.on.insert: $now @cds.on.update: $now @odata.etag;
        Delivery  : Composition of one Deliveries on Delivery.Order = $self;
        Items     : Composition of many Items on Items.Order = $self;
  }

  entity Deliveries {
    key Order : Association to Orders;
        City  : String(40);
  }

  entity Items {
    key Order     : Association to Orders;
    key Position  : Integer;
        Product   : String(18) @mandatory;
        Quantity  : Decimal(13, 3) @assert.range: [0, 1000];
        ChangedAt : Timestamp @cds.on.insert: $now @cds.on.update: $now @odata.etag;
        Schedules : Composition of many Schedules on Schedules.Item = $self;
  }

  entity Schedules {
    key Item     : Association to Items;
    key Line     : Integer;
        Due      : Date;
        Quantity : Decimal(13, 3) @assert.range: [0, 1000];
  }

  // The key is kept, and has to be written in addresses.
  entity Prices {
    key List      : String(10);
    key Product   : String(30);
    key ValidFrom : Date;
        Amount    : Decimal(25, 4);
        Scales    : Composition of many Scales on Scales.Price = $self;
  }

  entity Scales {
    key Price    : Association to Prices;
    key Minimum  : Integer;
        Discount : Decimal(5, 2);
  }

  @readonly
  entity Rates {
    key Number : Integer;
        Name   : String(20);
        Rate   : Decimal(9, 5);
        Day    : Date;
  }
}
